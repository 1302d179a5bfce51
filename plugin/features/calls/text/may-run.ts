import { changesFile, READ_ONLY_TOOLS } from "../../../pipeline/built-in-tools"
import { identityOfCall } from "../../../pipeline/call-identity"
import { forbidsAction, handsOverToUser } from "../../../pipeline/users-move"
import type { Call } from "../../../pipeline/wire/events"
import type { ModelRequest } from "../../../pipeline/wire/request"
import type { Settings } from "../../../runtime/options"
import { repairCall } from "../repair-call"
import type { Tools } from "../tools"
import type { WrittenCall } from "./parser"

/** Call markup in a reply, and where it stands. */
export interface Markup {
  /** Empty if no whole call could be read from it. */
  calls: WrittenCall[]
  /** What the reply says to the user besides. */
  prose: string
  /**
   * - `alone`: the calls are the whole reply, reasoning aside.
   * - `last`: they end the reply, but follow prose, or stand inside reasoning or a code fence.
   * - `stray`: more text follows them, or the reply was cut off. They cannot run.
   */
  position: "alone" | "last" | "stray"
}

/** What is known of one step, across the tries in which the model is asked for it. */
export interface Step {
  /** OpenCode's own request, without any reminder. */
  request: ModelRequest
  /** The identities of the written calls that did not run in earlier tries. The model has been told so. */
  unrun: Set<string>
}

/** `ask` lists the calls in their repaired form. `withheld` names a tool that the option `bareJsonCalls` held back. */
export type Decision = { action: "run" } | { action: "ask"; calls: Call[] } | { action: "leave"; withheld?: string }

/** Decides what becomes of calls written as text. They all run, or none does. */
export function decide(markup: Markup, step: Step, tools: Tools, policy: Settings["bareJsonCalls"]): Decision {
  const { prose, position } = markup
  const { request, unrun } = step
  // A file or a web page that holds call markup must not get it run by being quoted.
  if (handsOverToUser(prose) || isEcho(markup.calls, request.textsOfOthers)) return { action: "leave" }

  const calls: Call[] = []
  for (const written of markup.calls) {
    const verdict = repairCall(written, tools)
    // JSON that fits no tool is data, and markup for an unknown tool amid prose is an example.
    if (verdict.outcome === "refused" && !written.marked) return { action: "leave" }
    if (verdict.outcome === "refused" && !verdict.tool)
      return prose ? { action: "leave" } : { action: "ask", calls: [] }
    const name = (verdict.outcome === "refused" && verdict.tool?.name) || written.name
    const repaired = verdict.outcome === "repaired" ? verdict.calls : [{ name, arguments: written.arguments }]
    const withheld = repaired.find((call) => policy === "none" || (policy === "read-only" && !onlyReads(call)))
    if (withheld && !written.marked) return { action: "leave", withheld: withheld.name }
    calls.push(...repaired)
  }

  const isSentAgain = (call: Call) => unrun.has(identityOfCall(call))
  const isWhole = calls.length > 0
  if (isWhole && position !== "stray" && calls.every(onlyReads)) return { action: "run" }
  if (forbidsAction(request.prompt)) return { action: "leave" }
  // The model is told only once of a call that it keeps in the middle of its prose.
  if (position === "stray") return isWhole && calls.every(isSentAgain) ? { action: "leave" } : { action: "ask", calls }
  const mayChangeFiles = position === "alone" && !isEcho(markup.calls, request.textsOfModel)
  const mayRun = (call: Call) => onlyReads(call) || isSentAgain(call) || (mayChangeFiles && changesFile(call.name))
  return calls.every(mayRun) ? { action: "run" } : { action: "ask", calls }
}

function onlyReads({ name }: Call): boolean {
  return READ_ONLY_TOOLS.has(name)
}

function isEcho(calls: WrittenCall[], texts: string[]): boolean {
  // Spacing and escapes may differ in a quote, and `read` and `grep` number their lines.
  const bare = (text: string) => text.replace(/^[ \t]*(?:Line )?\d+[:|]/gm, "").replace(/[\s\\]+/g, "")
  const sources = [...new Set(calls.map(({ source }) => bare(source)))]
  return sources.length > 0 && texts.map(bare).some((text) => sources.some((source) => text.includes(source)))
}
