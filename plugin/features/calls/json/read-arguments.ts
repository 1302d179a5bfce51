import { readTaggedArguments, seesTaggedArguments, TEMPLATE_TOKEN } from "./tagged-arguments"
import { Scanner } from "./scanner"
import { Unreadable, type Tree } from "./tree"

const LEAD_IN = new RegExp(`${TEMPLATE_TOKEN.source}|\`{1,3}(?:json5?|javascript|python)?|json\\b`, "y")
const PREAMBLE = /\p{L}[\p{L} ,.']{0,200}(?::\s+|\n\s*)(?=\{|```)/uy
// What may follow a value and be ignored. A quote may not, since it could end a string that held the closing brace.
const TRAILER = new RegExp(`${TEMPLATE_TOKEN.source}|[\\]}),;>]|\`{1,3}(?:json)?`, "y")
/** A closing sentence after the JSON, with nothing in it that could be the rest of a string or of the JSON. */
const SIGN_OFF = /(?<=\n)\p{Lu}[\p{L} ,.!']{0,200}\s*$|[\p{Lu}\p{Lo}][\p{L}\p{N}\s,.!'’/，-]{0,400}[.!。！]\s*$/uy
const FIRST_MEMBER = /["'][\w-]{1,64}["']\s*:/y
const KEYWORD_CALL = /[\w.]{0,64}\((?=\s*\w+\s*=)/y
const WHOLE_PATCH = /^\*\*\* Begin Patch\n[^]*\n\*\*\* End Patch\s*$/

/** The values in a call's argument text: usually one, and several where calls were joined. Throws `Unreadable`. */
export function readArguments(text: string): Tree[] {
  const trimmed = text.trim()
  if (WHOLE_PATCH.test(trimmed)) return [trimmed]
  try {
    return readValues(trimmed)
  } catch (error) {
    if (!(error instanceof Unreadable) || !["syntax", "trailing"].includes(error.reason)) throw error
    const inner = unquoted(trimmed) ?? lastAttempt(trimmed)
    if (inner !== undefined) return readValues(inner)
    throw error
  }
}

function readValues(text: string): Tree[] {
  const scanner = new Scanner(text)
  const values: Tree[] = []
  scanner.take(PREAMBLE)
  while (!seesTaggedArguments(scanner) && scanner.take(LEAD_IN));
  while (scanner.peek() !== "") {
    values.push(readOne(scanner, values.length === 0))
    while (scanner.peek() !== "" && (scanner.take(TRAILER) ?? scanner.take(SIGN_OFF)));
  }
  return values
}

function readOne(scanner: Scanner, isFirst: boolean): Tree {
  if (isFirst && seesTaggedArguments(scanner)) return readTaggedArguments(scanner)
  if (scanner.sees(FIRST_MEMBER)) return scanner.members("}")
  if (isFirst && scanner.take(KEYWORD_CALL)) return scanner.members(")")
  if (!isFirst && scanner.peek() !== "{") {
    const [last] = scanner.outermost ? [...scanner.outermost.keys()].slice(-1) : []
    throw new Unreadable("trailing", last)
  }
  return scanner.value()
}

/** Removes a layer of quoting that was only half applied: `"{"a": 1}"`, `{\"a\": 1}` or `{{"a": 1}}`. */
function unquoted(text: string): string | undefined {
  if (/^(?:"\{[^]*\}"|'\{[^]*\}'|\{\s*\{[^]*\}\s*\})$/.test(text)) return text.slice(1, -1)
  if (!/^\{\s*\\"/.test(text)) return undefined
  try {
    return JSON.parse(`"${text}"`) as string
  } catch {
    return undefined
  }
}

/**
 * A model that starts over leaves unfinished attempts before the last. Gives the last, if the others are its prefixes.
 */
function lastAttempt(text: string): string | undefined {
  const opening = /^\{\s*"\w{1,64}"/.exec(text)?.[0]
  if (!opening) return undefined
  const attempts = text.split(opening).slice(1)
  const last = attempts.pop() ?? ""
  const compact = (attempt: string) => attempt.replace(/\s+/g, "").replace(/,$/, "")
  const whole = compact(last)
  const agree = attempts.length > 0 && attempts.every((attempt) => whole.startsWith(compact(attempt)))
  return agree ? opening + last : undefined
}
