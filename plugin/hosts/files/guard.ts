import { setTimeout } from "node:timers/promises"
import { isRecord } from "../../runtime/json-schema"
import type { Runtime } from "../../runtime/runtime"
import type { RunningFileCall, Session, ToolCall } from "../../turn/session"
import type { FileTools } from "./check-call"
import { realPath, restoreEndings } from "./disk"
import type { Rule } from "./permissions"

/** In case OpenCode never reports the end of a call, or the user leaves its prompt open. */
const MAX_WAIT_MS = 60_000

/** What both majors do around a call that names a file, with none of their hook names. */
export class FileGuard {
  constructor(
    private readonly runtime: Runtime,
    private readonly tools: FileTools,
  ) {}

  /** A call is about to run. Throws its refusal, and gives the arguments that must change, if any. */
  async admit(call: ToolCall, args: unknown, rules: () => Promise<Rule[]>): Promise<object | undefined> {
    const { runtime, tools } = this
    const { session, tool } = call
    const key = ["read", "edit", "write"].includes(tool) ? tools.pathKey : ["glob", "grep"].includes(tool) && "path"
    const given = key && isRecord(args) && args[key]
    if (!key || !isRecord(args) || typeof given !== "string" || !given.trim()) return undefined

    // The calls of one reply start together, and each must be checked against the file as the one before leaves it.
    const earlier = [...session.fileCalls]
    const running = start(call, realPath(tools.resolve(given)))
    const check = async () => {
      // Loaded here, to keep OpenCode's start short.
      const { checkCall } = await import("./check-call")
      const waitFor = (file: string) => finished(earlier, realPath(file))
      const wasRead = (file: string) => session.filesRead.has(realPath(file))
      return checkCall({ tool, args, key, given, rules, waitFor, wasRead }, tools)
    }
    const verdict = await check().catch((error: unknown) => runtime.failed("files", error))

    const { model } = session
    const isEdit = tool === "edit" || tool === "write"
    if (verdict?.outcome === "mended") {
      Object.assign(running, { file: realPath(verdict.file), note: verdict.note, endings: verdict.endings })
      session.count(isEdit ? "file-mended" : "repaired")
      runtime.log("file-mended", { tool, kind: verdict.kinds.join(","), model })
    }
    running.checked.resolve()
    if (verdict?.outcome !== "refused") return verdict?.outcome === "mended" ? verdict.changes : undefined
    end(session, running)
    session.count(isEdit ? "file-refused" : "refused")
    runtime.log("file-refused", { tool, kind: verdict.kind, model })
    throw new Error(verdict.message)
  }

  /** Gives the line to add to the result, if any. */
  succeeded(session: Session, id: string): string | undefined {
    const running = session.fileCalls.find((each) => each.id === id)
    if (!running) return undefined
    const { tool, file, endings, note } = running
    if (tool === "read") session.filesRead.add(file)
    if (endings !== undefined) this.runtime.guard("files", () => restoreEndings(file, endings))
    end(session, running)
    return note
  }

  failed(session: Session, id: string): void {
    const running = session.fileCalls.find((each) => each.id === id)
    if (running) end(session, running)
  }
}

function start({ session, id, tool }: ToolCall, file: string): RunningFileCall {
  const running = { id, tool, file, checked: signal(), ended: signal() }
  session.fileCalls.push(running)
  return running
}

function end(session: Session, running: RunningFileCall): void {
  session.fileCalls = session.fileCalls.filter((each) => each !== running)
  running.ended.resolve()
}

function signal(): RunningFileCall["ended"] {
  let resolve = () => {}
  const promise = new Promise<void>((done) => (resolve = done))
  return { promise, resolve }
}

/** Waits for those of `calls` that change this file. Which file a call means is known once it is checked. */
async function finished(calls: RunningFileCall[], file: string): Promise<void> {
  const changes = calls.filter(({ tool }) => tool === "edit" || tool === "write")
  if (!changes.length) return
  const endings = changes.map(async (call) => {
    if (call.file !== file) await call.checked.promise
    if (call.file === file) await call.ended.promise
  })
  await Promise.race([Promise.all(endings), setTimeout(MAX_WAIT_MS, undefined, { ref: false })])
}
