import { mendCall } from "../mend-call"
import { findTool } from "../tool-names"
import { offer, type Tools } from "../tools"
import type { WrittenCall } from "./parser"
import { BUILT_IN_TOOLS, READ_ONLY_TOOLS, SHELL_TOOLS } from "../../../pipeline/built-in-tools"

export type BareJsonPolicy = "none" | "read-only" | "all"

/**
 * `withheld` names a tool that only the bare-JSON policy kept from running.
 * `unrunnable` says that a call was made in earnest, to a tool that was not offered.
 */
export type Recovery = { run: true } | { run: false; withheld?: string; unrunnable?: boolean }

const named = (names: ReadonlySet<string>): Tools =>
  new Map([...names].map((name) => [name, offer(name, () => undefined)]))
const READERS = named(READ_ONLY_TOOLS)
const BUILT_IN = named(BUILT_IN_TOOLS)
const WRITER = /^(?:write|edit|(?:apply_)?patch)$/
const DESTROYS =
  /(?:\b|\\n)(?:rm|rmdir|mv|cp|dd|tee|truncate|shred|delete|drop|reset|clean|checkout|restore|push|sed -i)\b|(?<![\d=-])>(?!&| ?\/dev\/null)/i

/** Whether a call's name leads to a tool that changes nothing. */
export function onlyReads({ name }: WrittenCall, tools = READERS): boolean {
  return READ_ONLY_TOOLS.has(findTool(name, tools)?.name ?? "")
}

/** Whether a call plainly replaces or removes something. */
export function overwrites(call: WrittenCall): boolean {
  const tool = findTool(call.name, BUILT_IN)?.name ?? ""
  return WRITER.test(tool) || (SHELL_TOOLS.has(tool) && DESTROYS.test(call.arguments))
}

/** Whether calls that were written as text may run. They all do, or none does. `seen` is what users and tools said. */
export function mayRecover(calls: WrittenCall[], seen: string[], tools: Tools, policy: BareJsonPolicy): Recovery {
  if (isEcho(calls, seen)) return { run: false }
  const unknown = calls.find(({ name }) => !findTool(name, tools))
  if (unknown) return { run: false, unrunnable: unknown.marked && !unknown.doubted }
  for (const call of calls.filter(({ marked }) => !marked)) {
    const verdict = mendCall(call, tools)
    if (verdict.outcome === "refused") return { run: false }
    const names = verdict.outcome === "repaired" ? verdict.calls.map(({ name }) => name) : [call.name]
    const withheld = names.find((name) => policy === "none" || (policy === "read-only" && !READ_ONLY_TOOLS.has(name)))
    if (withheld) return { run: false, withheld }
  }
  return calls.some((call) => call.doubted && !onlyReads(call, tools)) ? { run: false } : { run: true }
}

/** A file or a web page that holds call markup must not get it run by being repeated. */
function isEcho(calls: WrittenCall[], seen: string[]): boolean {
  // `read` and `grep` number their lines.
  const essence = (text: string) => text.replace(/^[ \t]*(?:Line )?\d+[:|]/gm, "").replace(/[\s\\]+/g, "")
  const sources = [...new Set(calls.map(({ source }) => essence(source)))]
  return seen.map(essence).some((text) => sources.some((source) => text.includes(source)))
}
