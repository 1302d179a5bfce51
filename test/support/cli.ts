import { execFile } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { afterEach } from "bun:test"
import { repository } from "./builds"

export const shim = path.join(repository, "scripts/toolmend.js")
const node = Bun.which("node")!

export interface Where {
  project: string
  env: Record<string, string | undefined>
}

/** Runs a program to its end, without blocking the servers that a test has started. */
export function run(program: string, args: string[], { project, env }: Where) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(program, args, { cwd: project, env, maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    )
  })
}

/** Runs the real `toolmend` command under Node. */
export const toolmend = (where: Where, ...args: string[]) => run(node, [shim, ...args], where)

/** Returns a function that makes homes. Each has a git project and no OpenCode on PATH, and is removed after its test. */
export function temporaryHomes() {
  const made: string[] = []
  afterEach(() => made.splice(0).forEach((home) => fs.rmSync(home, { recursive: true })))
  return (files: Record<string, string | Buffer> = {}) => {
    const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "toolmend home ")))
    made.push(root)
    const at = (name: string) => path.join(root, name)
    const write = (name: string, content: string | Buffer) => {
      fs.mkdirSync(path.dirname(at(name)), { recursive: true })
      fs.writeFileSync(at(name), content)
    }
    const read = (name: string) => fs.readFileSync(at(name), "utf8")
    /** Every file and its content. */
    const snapshot = () => {
      const names = fs.readdirSync(root, { recursive: true, encoding: "utf8" }).sort()
      return Object.fromEntries(
        names.filter((name) => fs.statSync(at(name)).isFile()).map((name) => [name, read(name)]),
      )
    }
    fs.mkdirSync(at("project/.git"), { recursive: true })
    for (const [name, content] of Object.entries(files)) write(name, content)
    const env: Where["env"] = { HOME: root, PATH: "" }
    return { project: at("project"), env, at, write, read, snapshot }
  }
}
