import { NAMESPACE, readTaggedArguments, seesTaggedArguments } from "../calls/json/tagged-arguments"
import type { Call } from "../calls/mend-call"
import { Scanner } from "../calls/json/scanner"
import { squash } from "../calls/rules/synonyms"
import { toJson, Unreadable, without, type Tree } from "../calls/json/tree"
import { NAME_KEYS, WRAPPER_KEYS } from "../calls/vocabulary"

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

const token = (names: string) => `<[｜|](?:${names.replaceAll("_", "[_▁]")})[｜|]>`
const kimiTag = (edge: string, header: string) => `${token(edge)}(?:${header})${token("sep")}`
const sticky = (...sources: string[]) => new RegExp(sources.join("|"), "y")

/** Tokens after which a call starts. */
const OPENER = sticky(
  `<${NAMESPACE}(?:tool_calls?|function_calls?|toolcall|TOOLCALL|tools)>`,
  token("tool_calls_section_begin|tool_calls?_begin|tool_call_start|python_tag|tool_call"),
  "<\\|tool_call>|<start_function_call>|\\[TOOL_CALLS\\]|\\[TOOL_REQUEST\\]",
  kimiTag("open", "tools"),
)
/** Tokens that end a call, a section or the turn. */
const CLOSER = sticky(
  `</${NAMESPACE}(?:tool_calls?|function_calls?|toolcall|TOOLCALL|tools)>`,
  token("tool_calls_section_end|tool_calls?_end|call|end|im_end|eom_id|eot_id|end_of_sentence|observation|end_of_msg"),
  "<tool_call\\|>|<end_function_call>|\\[END_TOOL_REQUEST\\]|</s>|</think>",
  kimiTag("close", "tools|message"),
)
const XML_OPEN = sticky(
  `<${NAMESPACE}(?:function|invoke)(?:=| name=)["']?([^"'<>\\s]{1,128})["']?>`,
  kimiTag("open", 'call tool="([^"&<]{1,128})"(?: index="\\d+")?'),
)
const XML_CLOSE = sticky(`</${NAMESPACE}(?:function|invoke)>`, kimiTag("close", "call"))
const HARMONY_WORD = `(?:${token("start|channel|constrain|message")}|assistant|analysis|commentary|json|code|[ ])`
const HARMONY = sticky(`${HARMONY_WORD}{0,12}to=([\\w.-]{1,128})${HARMONY_WORD}{0,12}\\s*(?=\\{)`)
/** DeepSeek V3 and Gemma put a word ahead of the name. */
const NAME = sticky(`(?:function${token("tool_sep")}|call:)?([A-Za-z_][\\w.:-]{0,127})`)
const AFTER_NAME = sticky(token("tool_sep|tool_call_argument_begin"), "\\[CALL_ID\\]\\w*|\\[ARGS\\]")
const GEMMA_STRIPPED = /call:[\w.-]{1,128}\{/y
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
    const { rest } = reader.scanner
    const couldGoOn = error.reason === "syntax" && rest.length < MAX_TOKEN_LENGTH && COULD_GO_ON.test(rest)
    if (error.reason === "open" || couldGoOn) return { is: "unfinished" }
    return reader.sawCall ? { is: "spoiled" } : { is: "prose", length: reader.scanner.at }
  }
}

class Reader {
  readonly scanner: Scanner
  sawCall = false
  private readonly calls: WrittenCall[] = []
  private sawOpener = false
  private fenced = false

  constructor(text: string) {
    this.scanner = new Scanner(text)
  }

  read(): WrittenCall[] {
    const { scanner } = this
    this.fenced = scanner.take(FENCE_OPEN) !== null
    let awaitsCall = false
    while (scanner.peek() !== "") {
      if (this.fenced && this.calls.length > 0 && scanner.take(FENCE_CLOSE)) {
        if (scanner.peek() !== "") throw new Unreadable("syntax")
        return this.calls
      }
      if (scanner.take(OPENER)) this.sawOpener = awaitsCall = true
      else if (!scanner.take(CLOSER)) {
        this.readCall(awaitsCall)
        awaitsCall = false
      }
    }
    if (this.fenced || awaitsCall) throw new Unreadable("open")
    return this.calls
  }

  private readCall(afterOpener: boolean): void {
    const { scanner } = this
    const start = scanner.at
    const add = (name: string, args: Tree, marked: boolean) => {
      const source = scanner.text.slice(start, scanner.at)
      // A fence is how examples are shown, whatever is inside it.
      this.calls.push({ name, arguments: toJson(args), source, marked: marked && !this.fenced })
    }

    if (afterOpener && scanner.take(FENCE_OPEN)) {
      scanner.peek()
      this.readCall(false)
      return this.expect(FENCE_CLOSE)
    }
    if (scanner.sees(ENVELOPE)) {
      this.sawCall = true
      for (const { name, args } of envelopes(scanner.value())) add(name, args, this.sawOpener)
      return
    }
    const xml = scanner.take(XML_OPEN)?.slice(1).find(Boolean)
    if (xml !== undefined) {
      const args = scanner.peek() === "{" ? this.json() : this.tagged()
      // The tag that closes the whole call will do as well.
      if (scanner.peek() === "" || !scanner.sees(CLOSER)) this.expect(XML_CLOSE)
      return add(xml, args, true)
    }
    const recipient = scanner.take(HARMONY)?.[1]
    if (recipient !== undefined) return add(recipient, this.json(), true)
    const called = afterOpener || this.fenced ? scanner.take(PYTHON_CALL)?.[1] : undefined
    if (called !== undefined) {
      this.sawCall = true
      const args = scanner.members(")")
      scanner.take(/[)\]]/y)
      return add(called, args, this.sawOpener)
    }
    const name = afterOpener || scanner.sees(GEMMA_STRIPPED) ? scanner.take(NAME)?.[1] : undefined
    if (name === undefined) throw new Unreadable("syntax")
    add(name, this.afterName(), true)
  }

  /** GLM, Mistral, DeepSeek, Kimi and Gemma differ only in what stands between the name and the arguments. */
  private afterName(): Tree {
    const { scanner } = this
    while (scanner.peek() !== "" && scanner.take(AFTER_NAME));
    const isFenced = scanner.take(FENCE_OPEN) !== null
    if (scanner.peek() === "{") {
      const args = this.json()
      if (isFenced) this.expect(FENCE_CLOSE)
      return args
    }
    const args = this.tagged()
    // Without the closing tag, more arguments may have been on their way.
    this.expect(CLOSER)
    return args
  }

  private json(): Tree {
    this.sawCall = true
    return this.scanner.value()
  }

  private tagged(): Tree {
    this.sawCall ||= seesTaggedArguments(this.scanner)
    return readTaggedArguments(this.scanner)
  }

  private expect(pattern: RegExp): void {
    this.scanner.peek()
    if (!this.scanner.take(pattern)) throw new Unreadable("syntax")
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
