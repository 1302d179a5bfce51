import { mendParsedCall, type Verdict } from "./mend-call"
import type { Runtime } from "../../runtime/runtime"
import { countFailure, countResult } from "../loops/hooks"
import type { Limit } from "../loops/loop-limit"
import { identityOf, insertOf, repeatRefusal } from "../loops/repeated-calls"
import type { Session, ToolCall } from "../../pipeline/session"
import { LoopState } from "../loops/state"
import { CallState } from "./state"

/** Throws the call's refusal, and gives repaired arguments when the stream could not carry them. */
export function admitCall(runtime: Runtime, call: ToolCall, args: unknown, directory: string): object | undefined {
  const { session, id } = call
  const repaired = runtime.guard("hook", () => mendInHook(runtime, call, args))
  if (runtime.settings.loopGuard && !session.slot(CallState).refusals.has(id)) {
    runtime.guard("hook", () => checkForRepeat(runtime, call, repaired ?? args, directory))
  }
  const refusal = session.slot(CallState).refusals.get(id)
  if (refusal !== undefined) throw new Error(refusal)
  return repaired
}

/** Why the host should interrupt the session. Where the pipeline sees the traffic, it ends the turn itself. */
export function takeInterruption(session: Session): string | undefined {
  const state = session.slot(CallState)
  const { wasCheckedInStream } = state
  state.wasCheckedInStream = false
  return wasCheckedInStream ? undefined : session.slot(LoopState).loop.takeStop()
}

/** Gives the lines to add to the result, if any. */
export function callSucceeded(runtime: Runtime, call: ToolCall, result: string): string {
  const { session, id } = call
  const admitted = session.slot(LoopState).admitted.get(id)
  if (admitted?.isInsert) session.slot(LoopState).inserts.set(admitted.identity, true)
  return [session.slot(CallState).notes.get(id), countResult(runtime, call, result)].filter(Boolean).join("\n")
}

/** A tool failed by itself. Gives the advice to add to its error, if any. */
export function callFailed(runtime: Runtime, call: ToolCall, message: string): string | undefined {
  // Our own refusals were counted when they were made.
  if (call.session.slot(CallState).refusals.has(call.id)) return undefined
  return countFailure(runtime, call, { message, cause: "the tool kept giving the same error" })
}

/** Keeps and logs a verdict. Says whether the call came with none of the arguments that it needs. */
export function recordVerdict(runtime: Runtime, call: ToolCall, verdict: Verdict, limit?: Limit): boolean {
  const { model } = call.session
  const tool = verdict.outcome === "refused" ? (verdict.tool?.name ?? "?") : call.tool
  const empty =
    verdict.outcome === "refused" ? verdict.kind === "empty" : verdict.outcome === "unchanged" && verdict.empty
  if (verdict.outcome === "refused") refuse(runtime, { ...call, tool }, verdict, limit)
  if (empty) runtime.log("empty-args", { tool, model })
  else if (verdict.outcome === "refused") runtime.log("refused", { tool, kind: verdict.kind, model })
  else if (verdict.outcome === "repaired") {
    call.session.count("repaired")
    const kind = [...new Set(verdict.changes.map((change) => change.kind))].join(",")
    runtime.log("repaired", { tool }, ...verdict.changes.slice(0, 20).map((change) => change.what), { kind, model })
  }
  return empty
}

function mendInHook(runtime: Runtime, call: ToolCall, args: unknown): object | undefined {
  const { session, id } = call
  if (session.slot(CallState).wasCheckedInStream) return undefined
  const tools = session.slot(CallState).tools()
  const tool = tools.get(call.tool)
  if (!tool) return undefined
  session.slot(CallState).refusals.delete(id)
  const verdict = mendParsedCall(args, tool, tools)
  session.called(recordVerdict(runtime, call, verdict))
  if (verdict.outcome !== "repaired") return undefined
  const mended = JSON.parse(verdict.calls[0]?.arguments ?? "") as object
  session
    .slot(CallState)
    .notes.set(id, `(The arguments were repaired. Call ${tool.name} with: ${Object.keys(mended).join(", ")}.)`)
  return mended
}

function checkForRepeat(runtime: Runtime, call: ToolCall, args: unknown, directory: string): void {
  const { session, id, tool } = call
  const identity = identityOf(tool, args)
  const message = repeatRefusal(call, identity, args, directory)
  session.slot(LoopState).admitted.set(id, { identity, isInsert: insertOf(tool, args) !== undefined })
  if (message === undefined) return
  refuse(runtime, call, { message, kind: "repeat" })
  runtime.log("refused", { tool, kind: "repeat", model: session.model })
}

function refuse(runtime: Runtime, call: ToolCall, refusal: { message: string; kind: string }, limit?: Limit): void {
  const { session, id } = call
  const { message, kind } = refusal
  // Set first, so that the refusal stands even if counting it fails.
  session.slot(CallState).refusals.set(id, message)
  session.count("refused")
  const warning = countFailure(runtime, call, { message, cause: `refused as ${kind}`, limit })
  if (warning) session.slot(CallState).refusals.set(id, `${message}\n${warning}`)
}
