import { createHash } from "node:crypto"
import type { Runtime } from "../../runtime/runtime"
import { LIMITS, type Limit } from "./loop-limit"
import type { ToolCall } from "../../pipeline/session"
import { BUILT_IN_TOOLS, SHELL_TOOLS } from "../../pipeline/built-in-tools"
import { LoopState } from "./state"

/** Durations, and the name of the file that OpenCode saves a long output in, differ between two runs of the same. */
const INCIDENTAL = /\d(?:\.\d+ ?m?s|\d{0,5} ?ms)\b|\btool_\w{20,}/g
const LONG_SLEEP = /\bsleep\s+(?:-\w+\s+)?(?:[5-9]|[1-9]\d|\d+[mh])/i

const OTHER_WAYS = new Map([
  [
    "write",
    "Write only the first few lines of the file, with the path first, then add the rest with small edit calls.",
  ],
  ["edit", "Read the file again, then change one short line, copied exactly from what you read."],
])

/** Counts a result towards the loop limit. Gives the warning to add to it, if one is due. */
export function countResult(runtime: Runtime, call: ToolCall, result: string): string | undefined {
  const identity = call.session.slot(LoopState).admitted.get(call.id)?.identity ?? ""
  const isPatient = !BUILT_IN_TOOLS.has(call.tool) || (SHELL_TOOLS.has(call.tool) && LONG_SLEEP.test(identity))
  const limit = isPatient ? LIMITS.patient : LIMITS.usual
  const cause = (times: number) => `gave the same result ${times} times, with nothing changed in between`
  const times = count(runtime, call, `${identity}\n${result.replace(INCIDENTAL, "")}`, limit, cause)
  if (!times) return undefined
  return (
    `This call has now given the same result ${times} times with nothing changed in between, so do not send it again. ` +
    "Use what it showed and take a different step. If you are done or stuck, stop and tell the user."
  )
}

/** The same for a failure. A call that we refused is known by the refusal alone, since its arguments are broken. */
export function countFailure(
  runtime: Runtime,
  call: ToolCall,
  failure: { message: string; cause: string; limit?: Limit },
): string | undefined {
  const identity = call.session.slot(LoopState).admitted.get(call.id)?.identity ?? ""
  const cause = (times: number) => `failed ${times} times in a row in the same way (${failure.cause})`
  const times = count(runtime, call, `${identity}\n${failure.message}`, failure.limit ?? LIMITS.usual, cause)
  if (!times) return undefined
  return (
    `This has now failed ${times} times in a row in the same way, so do not send it again. ` +
    `${OTHER_WAYS.get(call.tool) ?? "Use another tool, or much simpler arguments."} ` +
    "If you cannot, stop and tell the user what is blocking you."
  )
}

/** How often this has happened, if that is often enough for a warning. */
function count(
  runtime: Runtime,
  { session, tool }: ToolCall,
  outcome: string,
  limit: Limit,
  cause: (times: number) => string,
): number | undefined {
  if (!runtime.settings.loopGuard) return undefined
  const { model } = session
  const { loop } = session.slot(LoopState)
  const { times, isOver } = loop.note(createHash("sha256").update(`${tool}\n${outcome}`).digest("base64"), limit)
  if (times === limit.warnAt) runtime.log("loop-warned", { tool, model })
  if (isOver && loop.stop === undefined) {
    loop.stop =
      `toolmend ended this turn: the model's ${tool === "?" ? "tool" : tool} call ${cause(times)}. ` +
      "Try /compact, a smaller step or another model. `toolmend doctor` checks the server's window and chat template."
    session.count("loop-stopped")
    runtime.log("loop-stopped", { tool, model })
  }
  return times >= limit.warnAt ? times : undefined
}
