// The features that one mount brings together: calls, loops, retry and requests. This is what both majors do with them.

import { checkInHook } from "../features/calls/hooks"
import { checkCalls } from "../features/calls/stage"
import { CallState } from "../features/calls/state"
import { countFailure, countResult, refuseRepeat } from "../features/loops/hooks"
import { stopLoops } from "../features/loops/stage"
import { LoopState } from "../features/loops/state"
import { mendRequests } from "../features/requests/stage"
import { stopRepetition } from "../features/retry/repetition-stage"
import { askAgain } from "../features/retry/stage"
import { RetryState } from "../features/retry/state"
import type { Pipeline } from "../pipeline/pipeline"
import type { Session, ToolCall, ToolResult } from "../pipeline/session"
import type { Runtime } from "../runtime/runtime"

/** Adds the stages, as the options allow. `canAskUser` says that the host can raise a permission prompt. */
export function useCallStages(runtime: Runtime, pipeline: Pipeline, { canAskUser = false } = {}): void {
  pipeline.use("loops", stopLoops)
  pipeline.use("calls", checkCalls(runtime, countFailure.bind(null, runtime)))
  if (runtime.settings.mendRequests) pipeline.use("requests", mendRequests(runtime))
  if (!runtime.settings.askAgain) return
  pipeline.use("ask-again", askAgain(runtime, canAskUser))
  pipeline.use("repetition", stopRepetition)
}

/** Throws the call's refusal. Gives repaired arguments where the stream could not carry them. */
export function admitCall(runtime: Runtime, call: ToolCall, args: unknown, directory: string): object | undefined {
  const { session, id, tool } = call
  const repaired = runtime.guard("hook", () => checkInHook(runtime, call, args, countFailure.bind(null, runtime)))
  const malformed = session.slot(CallState).refusals.get(id)
  if (malformed !== undefined) session.slot(RetryState).callFailed(tool, malformed)
  const asRepeat = () => runtime.guard("hook", () => refuseRepeat(runtime, call, repaired ?? args, directory))
  const refusal = malformed ?? (runtime.settings.loopGuard ? asRepeat() : undefined)
  if (refusal !== undefined) throw new Error(refusal)
  return repaired
}

/** Gives the lines to add to the result, if any. */
export function callSucceeded(runtime: Runtime, call: ToolCall, args: unknown, result: ToolResult): string {
  const { session, id, tool } = call
  session.slot(RetryState).callRan(tool, args)
  return [session.slot(CallState).notes.get(id), countResult(runtime, call, result)].filter(Boolean).join("\n")
}

/** Gives the advice to add to a call's error, if any. */
export function callFailed(runtime: Runtime, call: ToolCall, message: string): string | undefined {
  // A malformed call was counted when it was refused.
  if (call.session.slot(CallState).refusals.has(call.id)) return undefined
  call.session.slot(RetryState).callFailed(call.tool, message)
  return countFailure(runtime, call, { message })
}

/** Why the host should end the turn. Where the pipeline sees the traffic, it ends the turn itself. */
export function takeStopReason(session: Session): string | undefined {
  const state = session.slot(CallState)
  const { wasCheckedInStream } = state
  state.wasCheckedInStream = false
  return wasCheckedInStream ? undefined : session.slot(LoopState).takeStopReason()
}
