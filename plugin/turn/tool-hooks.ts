import { createHash } from "node:crypto"
import { mendParsedCall, type Verdict } from "../calls/mend-call"
import type { Runtime } from "../runtime/runtime"
import { loopWarning, STOP_AT, stopNotice, WARN_AT } from "./loop-limit"
import type { Session } from "./session"

/** A call that OpenCode is about to run, or has run. */
export interface ToolCall {
  session: Session
  id: string
  tool: string
}

/** Throws the call's refusal, and gives repaired arguments when the stream could not carry them. */
export function admitCall(runtime: Runtime, call: ToolCall, args: unknown): object | undefined {
  const { session, id } = call
  const tool = session.tools.get(call.tool)
  const repaired = runtime.guard("hook", () => {
    if (session.isMended || !tool) return undefined
    session.refusals.delete(id)
    const verdict = mendParsedCall(args, tool, session.tools)
    recordVerdict(runtime, call, verdict)
    if (verdict.outcome !== "repaired") return undefined
    const mended = JSON.parse(verdict.calls[0]?.arguments ?? "") as object
    session.notes.set(id, `(The arguments were repaired. Call ${tool.name} with: ${Object.keys(mended).join(", ")}.)`)
    return mended
  })
  const refusal = session.refusals.get(id)
  if (refusal !== undefined) throw new Error(refusal)
  return repaired
}

/** Gives the line to add to the result, if any. */
export function callSucceeded({ session, id }: ToolCall): string | undefined {
  session.loop.reset()
  return session.notes.get(id)
}

/** A tool failed by itself. Gives the advice to add to its error, if any. */
export function callFailed(runtime: Runtime, call: ToolCall, error: string): string | undefined {
  // Our own refusals were counted when they were made.
  if (call.session.refusals.has(call.id)) return undefined
  return countFailure(runtime, call, error, "the tool kept giving the same error")
}

export function recordVerdict(runtime: Runtime, call: ToolCall, verdict: Verdict): void {
  const { session, id } = call
  const { model } = session
  const tool = verdict.outcome === "refused" ? (verdict.tool?.name ?? "?") : call.tool
  const empty =
    verdict.outcome === "refused" ? verdict.kind === "empty" : verdict.outcome === "unchanged" && verdict.empty
  if (verdict.outcome === "refused") {
    session.refusals.set(id, verdict.message)
    const advice = countFailure(runtime, { ...call, tool }, verdict.message, `refused as ${verdict.kind}`)
    if (advice) session.refusals.set(id, `${verdict.message}\n${advice}`)
  }
  if (empty) runtime.log("empty-args", { tool, model })
  else if (verdict.outcome === "refused") runtime.log("refused", { tool, kind: verdict.kind, model })
  else if (verdict.outcome === "repaired") {
    const kind = [...new Set(verdict.changes.map((change) => change.kind))].join(",")
    runtime.log("repaired", { tool }, ...verdict.changes.slice(0, 20).map((change) => change.what), { kind, model })
  }
  if (verdict.outcome !== "unchanged") session.count(verdict.outcome)
  session.usage.called(empty)
}

function countFailure(runtime: Runtime, call: ToolCall, message: string, cause: string): string | undefined {
  if (!runtime.settings.loopGuard) return undefined
  const { session, tool } = call
  const count = session.loop.failed(createHash("sha256").update(`${tool}\n${message}`).digest("base64"))
  const label = tool === "?" ? "tool" : tool
  if (count >= STOP_AT && session.loop.stop === undefined) {
    session.loop.stop = stopNotice(label, cause)
    session.count("loop-stopped")
    runtime.log("loop-stopped", { tool, model: session.model })
  }
  return count >= WARN_AT ? loopWarning(label, count) : undefined
}
