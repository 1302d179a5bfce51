import { readTaggedArguments, seesTaggedArguments } from "../calls/json/tagged-arguments"
import type { Call } from "../calls/mend-call"
import { Scanner } from "../calls/json/scanner"
import { squash } from "../calls/rules/synonyms"
import { toJson, Unreadable, without, type Tree } from "../calls/json/tree"
import { NAME_KEYS, WRAPPER_KEYS } from "../calls/vocabulary"
import { everyFormat, NAME, type Format } from "./formats"

export interface WrittenCall extends Call {
  /** The call as the model wrote it. */
  source: string
  /** It came in a chat template's markers, and so is no mere JSON. */
  marked: boolean
}

/**
 * - `calls`: the text is whole calls to its very end.
 * - `unfinished`: it may yet become that.
 * - `prose`: what opened it was no markup, for `length` characters.
 * - `spoiled`: it is markup, but broken, or followed by something else.
 */
export type Reading =
  { is: "calls"; calls: WrittenCall[] } | { is: "prose"; length: number } | { is: "unfinished" } | { is: "spoiled" }

const anyFormat = (part: keyof Format) => new RegExp(everyFormat(part).join("|"), "y")
const OPENER = anyFormat("open")
const HEAD = anyFormat("head")
const SEPARATOR = anyFormat("separator")
const CLOSER = anyFormat("close")
const BARE_NAME = new RegExp(NAME, "y")
const FENCE_OPEN = /```\w*/y
const FENCE_CLOSE = /```/y
const ENVELOPE =
  /(?:\[\s*)?\{\s*["']?(?:name|tool|tool_?[nN]ame|function|type|id|arguments|parameters|args|action|tool_calls?)["']?\s*:/y
const PYTHON_CALL = /(?:print\(|\[)?([\w.]{1,128})\((?=\s*\w+\s*=)/y
/** What is left could be the first part of a token, a name or a Harmony header. */
const COULD_GO_ON =
  /^(?:\S*\s*|(?:<arg_key>[^<]*(?:<\/arg_key>\s*)?)?(?:<[^>\n]*)?|[[{\s"']*\w*["']?\s*|(?:assistant|analysis|commentary|to=|<\|)[\w<|>=". -]*\s*)$/
const MAX_TOKEN_LENGTH = 256

/** Reads text that begins with something that may open a call. */
export function readTextCalls(text: string): Reading {
  const reader = new Reader(text)
  try {
    const calls = reader.read()
    return calls.length ? { is: "calls", calls } : { is: "unfinished" }
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error
    const { rest } = reader
    const couldGoOn = error.reason === "syntax" && rest.length < MAX_TOKEN_LENGTH && COULD_GO_ON.test(rest)
    if (error.reason === "open" || couldGoOn) return { is: "unfinished" }
    return reader.sawCall ? { is: "spoiled" } : { is: "prose", length: reader.at }
  }
}

class Reader extends Scanner {
  sawCall = false
  private sawOpener = false
  private readonly fenced = this.take(FENCE_OPEN) !== null

  read(): WrittenCall[] {
    const calls: WrittenCall[] = []
    let awaitsCall = false
    while (this.peek() !== "") {
      if (this.fenced && calls.length > 0 && this.take(FENCE_CLOSE)) {
        if (this.peek() !== "") throw new Unreadable("syntax")
        return calls
      }
      if (this.take(OPENER)) this.sawOpener = awaitsCall = true
      else if (!this.take(CLOSER)) {
        for (const call of this.readCall(awaitsCall)) calls.push(call)
        awaitsCall = false
      }
    }
    if (this.fenced || awaitsCall) throw new Unreadable("open")
    return calls
  }

  private readCall(afterOpener: boolean): WrittenCall[] {
    const start = this.at
    const call = (name: string, args: Tree, marked: boolean) => {
      const source = this.text.slice(start, this.at)
      // A fence is how examples are shown, whatever is inside it.
      return { name, arguments: toJson(args), source, marked: marked && !this.fenced }
    }

    if (afterOpener && this.take(FENCE_OPEN)) {
      this.peek()
      return this.closedBy(FENCE_CLOSE, this.readCall(false))
    }
    if (this.sees(ENVELOPE)) return envelopes(this.json()).map(({ name, args }) => call(name, args, this.sawOpener))
    const called = afterOpener || this.fenced ? this.take(PYTHON_CALL)?.[1] : undefined
    if (called !== undefined) {
      this.sawCall = true
      const args = this.members(")")
      this.take(/[)\]]/y)
      return [call(called, args, this.sawOpener)]
    }
    const name = (this.take(HEAD) ?? (afterOpener ? this.take(BARE_NAME) : null))?.slice(1).find(Boolean)
    if (name === undefined) throw new Unreadable("syntax")
    return [call(name, this.afterName(), true)]
  }

  private afterName(): Tree {
    while (this.peek() !== "" && this.take(SEPARATOR));
    if (this.take(FENCE_OPEN)) return this.closedBy(FENCE_CLOSE, this.json())
    if (this.peek() === "{") return this.json()
    this.sawCall ||= seesTaggedArguments(this)
    // Without the closing tag, more arguments may have been on their way.
    return this.closedBy(CLOSER, readTaggedArguments(this))
  }

  private json(): Tree {
    this.sawCall = true
    return this.value()
  }

  private closedBy<Read>(pattern: RegExp, read: Read): Read {
    this.peek()
    if (!this.take(pattern)) throw new Unreadable("syntax")
    return read
  }
}

/** The calls in `{name, arguments}`, in a list of those, or in OpenAI's `{function: {...}}` around one. */
function envelopes(value: Tree): { name: string; args: Tree }[] {
  if (Array.isArray(value)) return value.flatMap(envelopes)
  if (!(value instanceof Map)) throw new Unreadable("syntax")
  const nested = value.get("tool_calls") ?? value.get("tool_call") ?? value.get("function")
  if (nested !== undefined && typeof nested !== "string") return envelopes(nested)
  const [nameKey, name] = [...value].find(([key]) => NAME_KEYS.has(squash(key))) ?? []
  if (nameKey === undefined || typeof name !== "string") throw new Unreadable("syntax")
  const rest = without(value, nameKey, "type", "id")
  const [first, ...others] = rest
  return [{ name, args: first && others.length === 0 && WRAPPER_KEYS.has(squash(first[0])) ? first[1] : rest }]
}
