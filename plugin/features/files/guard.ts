import { setTimeout } from "node:timers/promises"
import { isRecord } from "../../runtime/json-schema"
import type { Runtime } from "../../runtime/runtime"
import type { Session, ToolCall } from "../../pipeline/session"
import type { FileTools } from "./check-call"
import { realPath, restoreEndings } from "./disk"
import type { Rule } from "./permissions"
import { changesFile } from "../../pipeline/built-in-tools"
import { FileState, type RunningFileCall } from "./state"

/** In case OpenCode never reports the end of a call, or the user leaves its prompt open. */
const MAX_WAIT_MS = 60_000

/** Ample for a write. A call that does not depend on it must not hang on its permission prompt. */
const HEAD_START_MS = 2000

/** Loaded by the first call, to keep OpenCode's start short. */
let checks: Promise<typeof import("./check-call")> | undefined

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
    const isEdit = changesFile(tool)
    const isSearch = tool === "glob" || tool === "grep"
    const key = ["read", "edit", "write"].includes(tool) ? tools.pathKey : isSearch && "path"
    const given = key && isRecord(args) && args[key]
    // Calls can start together, and each must find the files as the one before leaves them.
    const changes = session.slot(FileState).fileCalls.filter((each) => changesFile(each.tool))
    // Nor may a read show what a later call writes.
    const reads = isEdit ? session.slot(FileState).fileCalls.filter((each) => each.tool === "read") : []
    const hasPath = key && isRecord(args) && typeof given === "string" && given.trim()
    if (!hasPath) return within(HEAD_START_MS, changes.map(endOf))
    const running = start(call, tools.resolve(given))
    if (isSearch) await within(HEAD_START_MS, changes.map(endOf))
    const check = async () => {
      const { checkCall } = await (checks ??= import("./check-call"))
      const waitFor = async (file: string) => {
        if (changes.length + reads.length === 0) return
        const endIfOnFile = endIfOn(realPath(file))
        await Promise.all([
          within(MAX_WAIT_MS, changes.map(endIfOnFile)),
          within(HEAD_START_MS, reads.map(endIfOnFile)),
        ])
      }
      const wasRead = (file: string) => session.slot(FileState).filesRead.has(realPath(file))
      return checkCall({ tool, args, key, given, rules, waitFor, wasRead }, tools)
    }
    const verdict = await check().catch((error: unknown) => runtime.failed("files", error))

    const { model } = session
    if (verdict?.outcome === "mended") {
      Object.assign(running, { file: verdict.file, note: verdict.note, endings: verdict.endings })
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
    const running = session.slot(FileState).fileCalls.find((each) => each.id === id)
    if (!running) return undefined
    const { tool, file, endings, note } = running
    if (tool === "read") session.slot(FileState).filesRead.add(realPath(file))
    if (endings !== undefined) this.runtime.guard("files", () => restoreEndings(file, endings))
    end(session, running)
    return note
  }

  failed(session: Session, id: string): void {
    const running = session.slot(FileState).fileCalls.find((each) => each.id === id)
    if (running) end(session, running)
  }
}

function start({ session, id, tool }: ToolCall, file: string): RunningFileCall {
  const running = { id, tool, file, checked: signal(), ended: signal() }
  session.slot(FileState).fileCalls.push(running)
  return running
}

function end(session: Session, running: RunningFileCall): void {
  session.slot(FileState).fileCalls = session.slot(FileState).fileCalls.filter((each) => each !== running)
  running.ended.resolve()
}

function signal(): RunningFileCall["ended"] {
  let resolve = () => {}
  const promise = new Promise<void>((done) => (resolve = done))
  return { promise, resolve }
}

const endOf = ({ ended }: RunningFileCall): Promise<void> => ended.promise

/** Which file a call means is known once it is checked. */
const endIfOn =
  (file: string) =>
  async (call: RunningFileCall): Promise<void> => {
    if (realPath(call.file) !== file) await call.checked.promise
    if (realPath(call.file) === file) await endOf(call)
  }

async function within(ms: number, endings: Promise<void>[]): Promise<undefined> {
  if (endings.length) await Promise.race([Promise.all(endings), setTimeout(ms, undefined, { ref: false })])
}
