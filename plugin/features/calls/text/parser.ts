import { readTaggedArguments, seesTaggedArguments } from "../json/tagged-arguments"
import { Scanner } from "../json/scanner"
import { toJson, Unreadable, type Tree } from "../json/tree"
import { readElements, seesElements } from "./elements"
import { ENVELOPE, envelopes } from "./envelopes"
import { everyFormat, NAME, type Format } from "./formats"
import type { Call } from "../../../pipeline/wire/events"

export interface WrittenCall extends Call {
  /** The call as the model wrote it. */
  source: string
  /** It came in a chat template's markers, outside any code fence, and so is no mere JSON. */
  marked: boolean
  fenced: boolean
}

export interface Parsed {
  /**
   * - `calls`: the text is whole calls to its very end.
   * - `unfinished`: it may yet become that.
   * - `broken`: it is markup, but malformed, or followed by something else.
   * - `prose`: what opened it was no markup.
   */
  is: "calls" | "unfinished" | "broken" | "prose"
  /** The whole calls at the start of the text. */
  calls: WrittenCall[]
  /** How many characters those calls take. For prose, how many are certain to hold no call. */
  length: number
}

const anyFormat = (part: keyof Format) => new RegExp(everyFormat(part).join("|"), "y")
const OPENER = anyFormat("open")
const HEAD = anyFormat("head")
const SEPARATOR = anyFormat("separator")
const CLOSER = anyFormat("close")
/** What follows the tool's name when the opening token was lost, or came after the name. */
const AFTER_NAME = new RegExp(
  `(?:\\[TOOL_CALLS\\])?(?=(?:${SEPARATOR.source})\\s*(?:\\{|$))|\\[TOOL_CALLS\\](?=\\{)(?!${ENVELOPE.source})`,
  "y",
)
const CALL_CLOSER = /\s*<\/tool_call>/y
const BARE_NAME = new RegExp(NAME, "y")
const BETWEEN_CALLS = /[;,]/y
const JSON_START = /(?:\[\s*)?\{/y
const FENCE_OPEN = /```\w*/y
const FENCE_CLOSE = /```/y
const PYTHON_CALL = /(print\(|\[\s*)?([\w.-]{1,128})\((?=\s*(?:\w+\s*=|[){]))/y
/** Harmony's call ends the turn. Where the server let the model run on, the rest answers a result that it made up. */
const RUNS_ON = /(?<=<\|call\|>\s{0,8})<\|(?:start|channel)\|>|(?<=<\|call\|>)[^\s<]|assistant(?:final|analysis)/y
/** Matches unread text that could still grow into a token, a pair of tags, a name or a header. */
const COULD_GO_ON = new RegExp(
  [
    "\\S*\\s*",
    "(?:<[\\w|]*_key[^<]*(?:<[^<]*){0,4})?",
    "(?:function\\S*|\\]<\\]minimax\\[>\\[)?<[^>\\n]*",
    "<parameter=\\S*\\s*\\S*",
    "<function=\\S*\\n\\S*",
    "[[{\\s\"']*[\\w.-]*(?:[\"']|\\(\\s*\\w*)?\\s*(?::\\s*)?",
    '(?:assistant|analysis|commentary|to=|<\\|)[\\w<|>=":. -]*\\s*(?:<\\w*|f[\\w <|]*)?',
  ]
    .map((form) => `^${form}$`)
    .join("|"),
)
const MAX_TOKEN_LENGTH = 256

/** Reads text that begins with something that may open a call. `name` is a word that stands alone just before it. */
export function readTextCalls(text: string, name?: string): Parsed {
  const reader = new Reader(text)
  const { calls } = reader
  try {
    reader.read(name)
    return { is: "calls", calls, length: text.length }
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error
    const { rest } = reader
    const couldGoOn = error.reason === "syntax" && rest.length < MAX_TOKEN_LENGTH && COULD_GO_ON.test(rest)
    if (error.reason === "open" || couldGoOn) return { is: "unfinished", calls, length: reader.callsEnd }
    return reader.sawCall ? { is: "broken", calls, length: reader.callsEnd } : { is: "prose", calls, length: reader.at }
  }
}

class Reader extends Scanner {
  readonly calls: WrittenCall[] = []
  sawCall = false
  callsEnd = 0
  private sawOpener = false
  private readonly fenced = this.take(FENCE_OPEN) !== null

  read(nameBefore: string | undefined): void {
    const { calls } = this
    const isNamed = nameBefore !== undefined && (seesTaggedArguments(this) || this.take(AFTER_NAME))
    if (isNamed) calls.push(this.call(0, nameBefore, this.afterName(), true))
    let awaitsCall = false
    while (this.peek() !== "") {
      const isAfterCall = calls.length > 0
      if (isAfterCall && !awaitsCall) this.callsEnd = this.at
      if (this.fenced && isAfterCall && this.take(FENCE_CLOSE)) {
        if (this.peek() !== "") throw new Unreadable("syntax")
        return
      }
      if (isAfterCall && !this.fenced && this.sees(RUNS_ON) && !this.sees(HEAD)) return
      if (isAfterCall && (this.take(CLOSER) ?? this.take(BETWEEN_CALLS))) continue
      if (this.take(OPENER)) this.sawOpener = awaitsCall = true
      else {
        for (const call of this.readCalls(awaitsCall)) calls.push(call)
        awaitsCall = false
      }
    }
    if (this.fenced || awaitsCall) throw new Unreadable("open")
  }

  private readCalls(afterOpener: boolean): WrittenCall[] {
    const start = this.at
    if (afterOpener && this.take(FENCE_OPEN)) {
      this.peek()
      return this.closedBy(FENCE_CLOSE, this.readCalls(false))
    }
    if (this.sees(ENVELOPE) || (afterOpener && this.sees(JSON_START))) {
      const value = this.json()
      // The closing tag shows that the opener was lost.
      const isMarked = this.sawOpener || this.sees(CALL_CLOSER)
      return envelopes(value, isMarked).map(({ name, args }) => this.call(start, name, args, isMarked))
    }
    if (this.sees(PYTHON_CALL)) return this.python()
    const name = (this.take(HEAD) ?? (afterOpener ? this.take(BARE_NAME) : null))?.slice(1).find(Boolean)
    if (name !== undefined) return [this.call(start, name, this.afterName(), true)]
    // Arguments without a name are passed over whole, so that a call which they quote is not taken for one.
    if (seesTaggedArguments(this)) this.tagged()
    throw new Unreadable("syntax")
  }

  /** `read(path="a")`, alone, printed or in a list. */
  private python(): WrittenCall[] {
    const calls: WrittenCall[] = []
    let around: string | undefined
    do {
      this.peek()
      const start = this.at
      const [, bracket, name] = this.take(PYTHON_CALL) ?? []
      if (name === undefined) break
      around ??= bracket
      this.sawCall ||= this.sawOpener
      const args = this.peek() === "{" ? this.closedBy(/\)/y, this.value()) : this.members(")")
      calls.push(this.call(start, name, args, this.sawOpener))
    } while (this.take(/\s*,/y))
    return around ? this.closedBy(/[)\]]/y, calls) : calls
  }

  private afterName(): Tree {
    while (this.peek() !== "" && this.take(SEPARATOR));
    if (this.take(FENCE_OPEN)) return this.closedBy(FENCE_CLOSE, this.json())
    if (this.peek() === "{") return this.json()
    // The closing tag is required, since without it more arguments may have been cut off.
    return this.closedBy(CLOSER, this.tagged())
  }

  private json(): Tree {
    this.sawCall = true
    return this.value()
  }

  private tagged(): Tree {
    const isKeyed = seesTaggedArguments(this)
    const hasElements = !isKeyed && seesElements(this) && !this.sees(/<\w+_key>/y)
    this.sawCall ||= isKeyed || hasElements
    return hasElements ? readElements(this) : readTaggedArguments(this)
  }

  private closedBy<Read>(pattern: RegExp, read: Read): Read {
    this.peek()
    if (!this.take(pattern)) throw new Unreadable("syntax")
    return read
  }

  private call(start: number, name: string, args: Tree, marked: boolean): WrittenCall {
    const { fenced } = this
    return { name, arguments: toJson(args), source: this.text.slice(start, this.at), marked: marked && !fenced, fenced }
  }
}
