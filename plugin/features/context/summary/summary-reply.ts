import type { Event, Finish } from "../../../pipeline/wire/events"
import { isParserError } from "../../../servers/parser-errors"

/** Why a reply is no summary. */
export type Flaw = "empty" | "call" | "unfinished" | "no-template"

/** Reasoning that the server left in the text. The chat template may have opened it, and the reply may end inside it. */
const THOUGHTS = /^[^]*(?:<\/(?:\w+:)?think(?:ing)?>|\[\/THINK\])|^\s*(?:<(?:\w+:)?think(?:ing)?>|\[THINK\])[^]*/
/** A summary that matches none of these is accepted, as OpenCode would accept it. */
const CALL_MARKUP = [
  /(?<!`)(?:<(?:[\w-]+:)?(?:tool[_ ]?(?:call|use)|function|invoke)|<[|｜]|\[TOOL_(?:CALLS|REQUEST)\])/i,
  /^\s*(?:```\w*\s*)?[[{\s]*\{\s*"/,
  /^\s*(?:```\w*\s*)?\[?[\w.]+\(\w+=/,
  /\{\s*"(?:name|tool)"\s*:\s*"[^"]+"\s*,\s*"(?:arguments|parameters|input|args)"/,
  // The way in which OpenCode's request for a summary spells the conversation's calls
  /^\s*\[Assistant tool call\]/,
]
/** A heading, and the start of a line of words under it. */
const SECTION = /^[ \t]*(#{1,4} [^\n]*)\n\s*(?:[-*] |\d+\. )?[`*"]*\p{L}/gmu
/** Lines that say nothing: headings, and the placeholders of OpenCode's template. */
const EMPTY_LINE = /^\s*(?:#.*|<\/?template>|(?:[-*]|\d+\.)?\s*(?:\[.*\]|"?\(none\)"?))[ \t]*$/gm
/** Text is searched for a section only so far, so that a long reply does not take quadratic time. */
const MAX_SEARCHED = 20_000

/**
 * Watches the reply to a request for a summary. Text that OpenCode has seen cannot be taken back, so it is held until
 * it shows a section of a summary, and streams from then on. Calls are dropped, because OpenCode fails on them.
 */
export class SummaryReply {
  /** The text so far, held or not. */
  text = ""
  /** The events that end the reply, which the stage sends on. */
  readonly ending: Event[] = []
  private held: Event[] | undefined = []
  private hasCall = false

  /** With `headings`, OpenCode accepts only a summary that has one of them. */
  constructor(private readonly headings?: readonly string[]) {}

  /** Returns the events that can go on to OpenCode now. */
  push(events: Event[]): Event[] {
    return events.flatMap((event) => {
      if (event.type === "call") this.hasCall = true
      else if (event.type === "text") return this.pushText(event, event.text)
      // Output in a form that we do not read cannot be judged.
      else if (event.type === "other" && event.isOutput) return [...this.release(), event]
      else if (event.type === "other" || event.type === "reasoning") return event
      else this.ending.push(event)
      return []
    })
  }

  /** Gives the held text, and holds none from now on. */
  release(): Event[] {
    const events = this.held ?? []
    this.held = undefined
    return events
  }

  get isReleased(): boolean {
    return this.held === undefined
  }

  /** What is wrong with the reply, once it has ended. A failure that is not about its content is no flaw. */
  get flaw(): Flaw | undefined {
    const last = this.ending.at(-1)
    if (this.isReleased) return undefined
    if (last?.type === "failure") return isParserError(last) ? "call" : undefined
    const answer = this.answer
    if (this.hasCall || hasCallMarkup(answer)) return "call"
    if (!/[\p{L}\p{N}]/u.test(answer.replace(EMPTY_LINE, ""))) return "empty"
    const finish = this.ending.find((event): event is Finish => event.type === "finish")
    if (finish?.reason === "repetition" || finish?.reason === "limit") return "unfinished"
    return answer.split("\n").some((line) => this.isAccepted(line)) ? undefined : "no-template"
  }

  /** The text without reasoning. */
  get answer(): string {
    return this.text.replace(THOUGHTS, "")
  }

  private pushText(event: Event, text: string): Event[] {
    this.text += text
    if (!this.held) return [event]
    this.held.push(event)
    if (this.text.length - text.length > MAX_SEARCHED) return []
    const { answer } = this
    const section = [...answer.matchAll(SECTION)].find(([, heading = ""]) => this.isAccepted(heading))
    // A heading after call markup is part of a file that the model wants to write.
    return section && !hasCallMarkup(answer.slice(0, section.index)) ? this.release() : []
  }

  private isAccepted(heading: string): boolean {
    return this.headings?.includes(heading.trim()) ?? true
  }
}

function hasCallMarkup(text: string): boolean {
  return CALL_MARKUP.some((markup) => markup.test(text))
}
