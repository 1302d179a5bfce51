import { mendCall } from "../calls/mend-call"
import { findTool } from "../calls/tool-names"
import type { Tools } from "../calls/tools"
import { READ_ONLY_TOOLS } from "../calls/vocabulary"
import type { WrittenCall } from "./parser"

export type BareJsonPolicy = "none" | "read-only" | "all"

/** `withheld` names a tool that only the bare-JSON policy kept from running. */
export type Recovery = { run: true } | { run: false; withheld?: string }

/** Whether calls that were written as text may run. They all do, or none does. `seen` is what users and tools said. */
export function mayRecover(calls: WrittenCall[], seen: string[], tools: Tools, policy: BareJsonPolicy): Recovery {
  if (calls.some(({ name }) => !findTool(name, tools)) || isEcho(calls, seen)) return { run: false }
  for (const call of calls.filter(({ marked }) => !marked)) {
    const verdict = mendCall(call, tools)
    if (verdict.outcome === "refused") return { run: false }
    const names = verdict.outcome === "repaired" ? verdict.calls.map(({ name }) => name) : [call.name]
    const withheld = names.find((name) => policy === "none" || (policy === "read-only" && !READ_ONLY_TOOLS.has(name)))
    if (withheld) return { run: false, withheld }
  }
  return { run: true }
}

/** A model that is not stopped after its call tends to write it again. */
export function withoutRepeats(calls: WrittenCall[]): WrittenCall[] {
  return calls.filter(
    (call, index) => call.name !== calls[index - 1]?.name || call.arguments !== calls[index - 1]?.arguments,
  )
}

/** A file or a web page that holds call markup must not get it run by being repeated. */
function isEcho(calls: WrittenCall[], seen: string[]): boolean {
  // `read` and `grep` number their lines.
  const essence = (text: string) => text.replace(/^[ \t]*(?:Line )?\d+[:|]/gm, "").replace(/[\s\\]+/g, "")
  const sources = [...new Set(calls.map(({ source }) => essence(source)))]
  return seen.map(essence).some((text) => sources.some((source) => text.includes(source)))
}
