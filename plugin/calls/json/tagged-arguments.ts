import type { Scanner } from "./scanner"
import { Unreadable, type Members } from "./tree"
import { mayHoldFileText } from "../vocabulary"

const DSML = "[｜|]{1,2}DSML[｜|]{1,2} ?"
const TAG_NAMES = "arg_key|arg_value|parameter|function(?:_calls?)?|invoke|tool_calls?|think|escape"

/** A token of a chat template, whole or missing its last bracket. */
export const TEMPLATE_TOKEN = new RegExp(
  [
    `</?(?:${DSML})?(?:${TAG_NAMES})(?:\\|?>|(?=[=\\s]|$))`,
    `<[｜|][\\w▁"]{1,32}[｜|]?>`,
    `\\[(?:TOOL_CALLS|ARGS)\\]`,
  ].join("|"),
)

/** What comes before a tag's name in DeepSeek's and other namespaced variants. */
export const NAMESPACE = `(?:${DSML}|\\w{1,16}:)?`

const GLM = {
  open: /<arg_key>([^<]{1,128})<\/arg_key>\s*<arg_value>/y,
  close: /<\/arg_value>\s*(?=<arg_key>|<\/tool_call>|$)/g,
  next: /<\/?arg_key>/,
}
const XML = {
  open: new RegExp(`<${NAMESPACE}param(?:eter)?(?:=| name=)["']?([^"'<>\\n]{1,128})["']?(?: \\w+="\\w*")?>`, "y"),
  close: new RegExp(`</${NAMESPACE}param(?:eter)?>\\s*(?=</?${NAMESPACE}(?:param|function|invoke|tool_call)|$)`, "g"),
  next: new RegExp(`<${NAMESPACE}param(?:eter)?(?:=| name=)`),
}
const KIMI = {
  // The text of a `json-string` is not its value, so that type is left unread.
  open: /<\|open\|>argument key="([^"&<]{1,128})"(?: type="\w+")?<\|sep\|>/y,
  close: /<\|close\|>argument<\|sep\|>/g,
  next: /<\|open\|>argument /,
}
const DIALECTS = [GLM, XML, KIMI]
/** Qwen sometimes leaves out the closing tag after a one-line value. */
const UNCLOSED_LINE = /\n?([^\n<]{1,4096})\n(?=<parameter=|<\/function>)/y

export function seesTaggedArguments(scanner: Scanner): boolean {
  scanner.peek()
  return DIALECTS.some(({ open }) => scanner.sees(open))
}

/** Arguments in GLM's, Qwen's, DeepSeek's or Kimi's tags. Every value is text: the schema says later what it stands for. */
export function readTaggedArguments(scanner: Scanner): Members {
  const members: Members = new Map()
  while (seesTaggedArguments(scanner)) {
    const dialect = DIALECTS.find(({ open }) => scanner.sees(open)) ?? XML
    const [tag = "", name = ""] = scanner.take(dialect.open) ?? []
    const key = name.trim()
    const value = readValue(scanner, dialect, key, tag.startsWith("<parameter="))
    if (members.has(key) && members.get(key) !== value) throw new Unreadable("repeated-key", key)
    members.set(key, value)
  }
  return members
}

function readValue(scanner: Scanner, dialect: typeof XML, key: string, isQwen: boolean): string {
  const line = isQwen && !mayHoldFileText(key) ? scanner.take(UNCLOSED_LINE)?.[1] : undefined
  if (line !== undefined) return line
  const start = scanner.at
  const close = scanner.take(dialect.close)
  if (!close) throw new Unreadable("open", key)
  const value = scanner.text.slice(start, close.index)
  // Either a closing tag was lost, or the value quotes the template. There is no telling which.
  if (dialect.next.test(value)) throw new Unreadable("syntax", key)
  // Qwen's template sets each value on lines of its own.
  return isQwen && /^\r?\n/.test(value)
    ? value.replace(/^\r?\n/, "").replace(value[0] === "\r" ? /\r\n$/ : /\n$/, "")
    : value
}
