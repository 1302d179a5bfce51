import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { readText } from "../../plugin/runtime/disk"
import type { Sandbox } from "../sandbox/sandbox"
import type { Verdict } from "./judge"
import type { CheckedTask } from "./task-file"

export interface CheckLimits {
  checkTimeoutMs: number
  signal?: AbortSignal
}

/** The commands run a model's code, so they get no variable but these, which programs need in order to start. */
const INHERITED = ["PATH", "ComSpec", "PATHEXT", "SystemRoot"]

/** Judges the sandbox's project by the task's commands. */
export async function runChecks(box: Sandbox, task: CheckedTask, limits: CheckLimits): Promise<Verdict> {
  const now = (name: string) => readText(path.join(box.project, name), { lossy: true })
  const changed = Object.keys(task.files).filter((name) => now(name) !== task.files[name]?.replace(/^\uFEFF/, ""))
  const lost = changed.filter((name) => !now(name)?.trim())
  const wasTouched = changed.length > 0 || Object.keys(box.files()).some((name) => !(name in task.files))

  const finished = await succeeds(task.check, box, task, limits)
  const isBroken = wasTouched && task.intact !== undefined && !(await succeeds(task.intact, box, task, limits))
  // The command does not say which file is broken, so that counts as one.
  const damagedFiles = Math.max(finished ? 0 : lost.length, Number(isBroken))
  return { finished, damagedFiles, hasWorkLeft: !finished && !wasTouched }
}

/** Runs a command in a copy of the project, so that nothing it does reaches a later run. */
async function succeeds(command: string, box: Sandbox, task: CheckedTask, limits: CheckLimits): Promise<boolean> {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-check-"))
  const [project, home] = [path.join(root, "project"), path.join(root, "home")]
  try {
    fs.mkdirSync(home)
    fs.cpSync(box.project, project, { recursive: true })
    box.write(task.checkFiles, project)
    const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]))
    const env = { ...inherited, HOME: home, USERPROFILE: home, TMPDIR: home, TEMP: home }
    const detached = process.platform !== "win32"
    const child = spawn(command, { shell: true, cwd: project, env, detached, stdio: "ignore" })
    const stop = () => killTree(child.pid)
    const timer = setTimeout(stop, limits.signal?.aborted ? 0 : limits.checkTimeoutMs)
    limits.signal?.addEventListener("abort", stop)
    try {
      return (await once(child, "exit"))[0] === 0
    } finally {
      clearTimeout(timer)
      limits.signal?.removeEventListener("abort", stop)
      if (detached) stop()
    }
  } finally {
    fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 })
  }
}

function killTree(pid: number | undefined): void {
  if (pid === undefined) return
  try {
    if (process.platform === "win32") spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"])
    else process.kill(-pid, "SIGKILL")
  } catch {
    // The group has ended by itself.
  }
}
