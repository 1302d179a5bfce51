import { Scanner } from "./scanner"
import { same, Unreadable, type Members, type Tree } from "./tree"
import { mayHoldFileText } from "../vocabulary"

const DSML = "[｜|]{1,2}(?:DS|GC)ML[｜|]{1,2} ?"
const TAG_NAMES = "arg_key|arg_value|parameter|function(?:_calls?)?|invoke|tool_calls?|think|escape"

/** A token of a chat template, whole or missing its last bracket. */
export const TEMPLATE_TOKEN = new RegExp(
  [
    `</?(?:${DSML})?(?:${TAG_NAMES})(?:\\|?>|(?=[=\\s]|$))`,
    `<[｜|][\\w▁"]{1,32}[｜|]?>`,
    `\\[(?:TOOL_CALLS|ARGS)\\]`,
  ].join("|"),
)

/** What vendors put before a tag's name: `｜DSML｜`, `seed:`, `ifm|`, `longcat_`. */
export const NAMESPACE = `(?:${DSML}|[A-Za-z\\d]{1,16}[:|_])?`

// Hunyuan ends each tag's name with the checkpoint's id.
export const openTag = (names: string) => `<${NAMESPACE}(?:${names})(?::\\w{1,16})?>`
export const closeTag = (names: string) => `</${NAMESPACE}(?:${names})(?::\\w{1,16})?>`

const [KEY, VALUE] = ["(?:arg|param)_key", "(?:arg|param)_value"]
const TYPE = `(?:${openTag("arg_type")}[^<]{0,64}${closeTag("arg_type")}\\s*)?`
const PARAMETER = `<${NAMESPACE}param(?:eter)?(?:=| name=)`

interface Dialect {
  /** Captures the key. */
  open: RegExp
  close: RegExp
  /** The start of another argument. Inside a value, it shows that a closing tag may have been lost. */
  next: RegExp
}

const GLM: Dialect = {
  open: new RegExp(`${openTag(KEY)}([^<]{1,128})${closeTag(KEY)}\\s*${TYPE}${openTag(VALUE)}`, "y"),
  close: new RegExp(`${closeTag(VALUE)}\\s*(?=${openTag(KEY)}|${closeTag("tool_call")}|$)`, "g"),
  next: new RegExp(`${openTag(KEY)}|${closeTag(KEY)}`),
}
const XML: Dialect = {
  open: new RegExp(`${PARAMETER}["']?([^"'<>\\n]{1,128})["']?(?: \\w+="\\w*")?>`, "y"),
  close: new RegExp(
    `${closeTag("param(?:eter)?")}\\s*(?=</?${NAMESPACE}(?:param|function|invoke|tool_call)|<\\|(?:call|end)\\|>|$)`,
    "g",
  ),
  next: new RegExp(PARAMETER),
}
const KIMI: Dialect = {
  // The text of a `json-string` is not its value, so that type is left unread.
  open: /<\|open\|>argument key="([^"&<]{1,128})"(?: type="\w+")?<\|sep\|>/y,
  close: /<\|close\|>argument<\|sep\|>/g,
  next: /<\|open\|>argument /,
}
const DIALECTS = [GLM, XML, KIMI]

/** Qwen's and Beam's templates set each value on lines of its own. */
const ON_OWN_LINES = /^<(?:(?:\w+:)?parameter=|rfl:)/
/** Those models sometimes leave out the closing tag after a one-line value. */
const UNCLOSED_LINE = /\n?([^\n<]{1,4096})\n(?=<parameter=|<rfl:parameter |<\/function>)/y
const SPARE_CLOSE = /(?:<\/parameter>\s*)+/y
const HOLDS_JSON = / (?:string="false"|type="(?:number|integer|boolean|null|array|object)")/
const CDATA_OPEN = /\s*<!\[CDATA\[/y
const CDATA_VALUE = new RegExp(`${PARAMETER}[^<>]{1,160}>${CDATA_OPEN.source}`)
const CDATA_CLOSE = /\]\]>\s*(?=<\/[^<>\s]{0,20}param)/g
const PARAMETER_CLOSE = new RegExp(closeTag("param(?:eter)?"), "y")
const ENTITY = /&(?:lt|gt|amp|quot|apos|#x?[\da-f]+);/i

export function seesTaggedArguments(scanner: Scanner): boolean {
  scanner.peek()
  return DIALECTS.some(({ open }) => scanner.sees(open))
}

/** Arguments in GLM's, Qwen's, DeepSeek's or Kimi's tags. Most values stay strings, for the rules to convert. */
export function readTaggedArguments(scanner: Scanner): Members {
  const members: Members = new Map()
  while (seesTaggedArguments(scanner)) {
    const dialect = DIALECTS.find(({ open }) => scanner.sees(open)) ?? XML
    const [tag = "", name = ""] = scanner.take(dialect.open) ?? []
    const key = name.trim()
    const text =
      (dialect === XML ? readCdata(scanner, key, tag) : undefined) ?? readTaggedText(scanner, dialect, key, tag)
    // In file text, the first of two closing tags may be the text's own.
    if (!mayHoldFileText(key)) scanner.take(SPARE_CLOSE)
    addMember(members, key, HOLDS_JSON.test(tag) && !mayHoldFileText(key) ? typed(text) : text)
  }
  return members
}

export function addMember(members: Members, key: string, value: Tree): void {
  if (members.has(key) && !same(members.get(key), value)) throw new Unreadable("repeated-key", key)
  members.set(key, value)
}

/**
 * Only MiniCPM's template asks for CDATA. In any other, a piece of an XML file may really be such a section, unless the
 * model quotes another value in the same way.
 */
function readCdata(scanner: Scanner, key: string, tag: string): string | undefined {
  if (!scanner.sees(CDATA_OPEN)) return undefined
  const mayBeLiteral = !tag.startsWith("<param ") && key !== "content" && mayHoldFileText(key)
  if (mayBeLiteral && scanner.text.split(CDATA_VALUE, 3).length < 3) {
    // oldString is only searched for, so taking it literally cannot damage a file.
    if (key === "oldString") return undefined
    throw new Unreadable("escapes", key)
  }
  scanner.take(CDATA_OPEN)
  const start = scanner.at
  const close = scanner.take(CDATA_CLOSE)
  if (!close) throw new Unreadable("open", key)
  const sections = scanner.text.slice(start, close.index).split("]]><![CDATA[")
  if (sections.some((section) => section.includes("]]>"))) throw new Unreadable("syntax", key)
  if (!scanner.take(PARAMETER_CLOSE)) throw new Unreadable("syntax", key)
  return sections.join("")
}

function readTaggedText(scanner: Scanner, dialect: Dialect, key: string, tag: string): string {
  const isOnOwnLines = ON_OWN_LINES.test(tag)
  const line = isOnOwnLines && !mayHoldFileText(key) ? scanner.take(UNCLOSED_LINE)?.[1] : undefined
  if (line !== undefined) return line
  const start = scanner.at
  const close = scanner.take(dialect.close)
  if (!close) throw new Unreadable("open", key)
  const value = scanner.text.slice(start, close.index)
  // Either a closing tag was lost, or the value quotes the template. There is no telling which.
  if (dialect.next.test(value)) throw new Unreadable("syntax", key)
  // Servers disagree on whether MiniCPM's entities stand for characters.
  if (tag.startsWith("<param ") && ENTITY.test(value)) throw new Unreadable("escapes", key)
  return isOnOwnLines && /^\r?\n/.test(value)
    ? value.replace(/^\r?\n/, "").replace(value[0] === "\r" ? /\r\n$/ : /\n$/, "")
    : value
}

/** Parses a value that its tag declares to be JSON. If it is not, it stays text, for the schema to judge. */
function typed(text: string): Tree {
  const scanner = new Scanner(text)
  try {
    const value = scanner.value()
    return scanner.peek() === "" ? value : text
  } catch (error) {
    if (error instanceof Unreadable) return text
    throw error
  }
}
