import { randomBytes } from "node:crypto"
import { repairCall, type Verdict } from "./repair-call"
import { cutOff } from "./refusal"
import type { Change } from "./rules/apply-rules"
import { unrunnableCall } from "./unrunnable-call"
import type { Tools } from "./tools"
import type { Runtime } from "../../runtime/runtime"
import type { StreamedCall } from "./assemble-calls"
import type { Call } from "../../pipeline/wire/events"
import type { Cut } from "./cut-off"

/** What goes to OpenCode for one call of the model's, and why. Joined calls go out as several. */
export interface Settled {
  verdict: Verdict
  outgoing: (Call & { id: string; extras: Record<string, unknown> })[]
}

/** The refusal of a cut-off call blames the output limit, unless we know better. */
const OTHER_CAUSES: Partial<Record<Cut, string>> = {
  repetition: "This time its arguments kept repeating themselves. Produce long, regular data with a command.",
  parser: "This time the server could not parse it. Keep to the exact format of a tool call.",
}

/** Nine letters and digits, the one form that every chat template accepts. */
export function newCallId(): string {
  return `c${randomBytes(4).toString("hex")}`
}

/** Decides a call. `earlier` is what the stream has already repaired about it. */
export function settle(
  call: StreamedCall,
  tools: Tools,
  cut: Cut | undefined,
  earlier: Change[],
  runtime: Runtime,
): Settled {
  const wasCut = cut !== undefined
  const asItCame: Verdict = wasCut
    ? { outcome: "refused", kind: "cut-off", tool: undefined, message: `${cutOff().message}.` }
    : { outcome: "unchanged", empty: false }
  let verdict = runtime.guard("stream", () => repairCall(call, tools, wasCut)) ?? asItCame
  let calls: Call[] = [{ name: call.name, arguments: call.arguments }]
  if (verdict.outcome === "refused") {
    const refused = verdict
    if (cut && OTHER_CAUSES[cut]) verdict = { ...refused, message: `${refused.message}\n${OTHER_CAUSES[cut]}` }
    calls = [
      runtime.guard("stream", () => unrunnableCall(call, refused, tools)) ?? { name: "invalid", arguments: "{}" },
    ]
  } else if (verdict.outcome === "repaired") {
    calls = verdict.calls
    verdict = { ...verdict, changes: [...earlier, ...verdict.changes] }
  } else if (earlier.length > 0 && !verdict.empty) {
    verdict = { outcome: "repaired", calls, changes: earlier }
  }
  const outgoing = calls.map((each, index) =>
    index === 0
      ? { ...each, id: call.id ?? newCallId(), extras: call.extras }
      : { ...each, id: newCallId(), extras: {} },
  )
  return { verdict, outgoing }
}
