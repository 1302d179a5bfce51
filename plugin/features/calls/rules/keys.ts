import { quoteKey } from "../explain"
import { TEMPLATE_TOKEN } from "../json/tagged-arguments"
import { Refusal } from "../refusal"
import { misplacedKeys, strayKeys, wants, type Rule, type Site } from "./rule"
import { propertyOf } from "../../../runtime/json-schema"
import { isTypo, isSynonym, squash } from "./synonyms"
import { isNull, JSON_NUMBER, Literal, same, without, type Members, type Tree } from "../json/tree"
import { FILE_TEXT_KEYS } from "../vocabulary"

const MAX_KEY_LENGTH = 200
const SHELL_NAME = /^(?:\/\S*\/)?(?:ba|z|da|fi)?sh$|^(?:powershell|pwsh|cmd)$/

/** The squashed key without template tokens, a leading tool name, or a doubling as in `pathpath`. */
function cleanKey(key: string, { tool }: Site): string {
  if (key.length > MAX_KEY_LENGTH) return ""
  const bare = key.replace(/^\W*parameter(?:=| name=)/, "")
  const parts = (/[<[]/.test(bare) ? bare.split(TEMPLATE_TOKEN) : [bare]).map(squash).filter(Boolean)
  const word = (parts.length > 1 && parts[0] === squash(tool.name) ? parts.slice(1) : parts).join("")
  const half = word.slice(0, word.length / 2)
  return half.length > 2 && word === half + half ? half : word
}

/** The declared key that a stray one stands for. `exact` says that it differs only in case and punctuation. */
export function meaningOf(sent: string, site: Site, taken: (key: string) => boolean = () => false) {
  const { schema, tool } = site
  const word = cleanKey(sent, site)
  const declared = Object.keys(schema.properties ?? {})
  const spelled = declared.filter((key) => squash(key) === word)
  if (spelled.length > 0) return spelled.length === 1 && spelled[0] ? { key: spelled[0], exact: true } : undefined

  const free = declared.filter((key) => !taken(key))
  const required = free.filter((key) => schema.required?.includes(key))
  const optional = tool.builtIn ? free.filter((key) => !required.includes(key)) : []
  const [key, other] =
    [
      required.filter((key) => isSynonym(word, key, tool.name)),
      optional.filter((key) => isSynonym(word, key, tool.name)),
      required.filter((key) => key.length > 5 && isTypo(word, key)),
    ].find((keys) => keys.length > 0) ?? []
  return key !== undefined && other === undefined ? { key, exact: false } : undefined
}

/** Whether a key has a value that a synonym must not replace. Null is no value, and "" is one only as file text. */
function isGiven(members: Members, key: string, { tool }: Site): boolean {
  const value = members.get(key)
  if (value === undefined) return false
  return !tool.builtIn || !(isNull(value) || (value === "" && !FILE_TEXT_KEYS.has(key)))
}

/** Whether a value could belong to `key`: `replace: true` is no replacement text, and `shell: "bash"` no command. */
function couldBe(value: Tree, sent: string, key: string, { schema }: Site): boolean {
  if (value instanceof Literal && typeof value.value === "boolean")
    return wants(propertyOf(schema, key) ?? {}, "boolean")
  if (squash(sent) === "commands" && Array.isArray(value)) return value.length === 1
  return !(squash(sent) === "shell" && typeof value === "string" && SHELL_NAME.test(value))
}

/** Renames keys such as `file_path`, `fileContent` and `<arg_key>command` to the declared ones. */
export const renameKeys: Rule = (value, site) => {
  if (!(value instanceof Map)) return undefined
  const strays = misplacedKeys(value, site)
  if (strays.length === 0) return undefined
  const given = (key: string) => isGiven(value, key, site)
  const sources = new Map<string, string>()
  for (const sent of strays) {
    const member = value.get(sent) as Tree
    const meaning = meaningOf(sent, site, given)
    if (!meaning || given(meaning.key) || isNull(member)) continue
    const { key, exact } = meaning
    if (member === "" && !site.schema.required?.includes(key)) continue
    if (!exact && !couldBe(member, sent, key, site)) continue
    if (TEMPLATE_TOKEN.test(sent) && typeof member === "string" && TEMPLATE_TOKEN.test(member)) {
      throw new Refusal("unreadable", `template markup has mixed up the key and the value of "${key}". Send plain JSON`)
    }
    const other = sources.get(key)
    if (other !== undefined && !same(value.get(other), member)) {
      const both = `${quoteKey(other)} and ${quoteKey(sent)}`
      throw new Refusal("conflict", `${both} could each be "${key}", and they disagree. Send "${key}" once`)
    }
    sources.set(key, sent)
  }
  if (sources.size === 0) return undefined

  const targets = new Map([...sources].map(([key, sent]) => [sent, key]))
  // A damaged key may hold a piece of a file, which must stay out of the log.
  for (const [sent, key] of targets) site.record(`${/^[\w-]{1,40}$/.test(sent) ? sent : "?"}->${key}`)
  const kept = [...value].filter(([key]) => !sources.has(key))
  return new Map(kept.map(([key, member]) => [targets.get(key) ?? key, member]))
}

function findStray(members: Members, site: Site, names: RegExp): string | undefined {
  if (!site.tool.builtIn) return undefined
  return strayKeys(members, site.schema).find((key) => names.test(squash(key)) && !isNull(members.get(key)))
}

function numberIn(value: Tree | undefined): number | undefined {
  if (value instanceof Literal) return typeof value.value === "number" ? value.value : undefined
  return typeof value === "string" && JSON_NUMBER.test(value.trim()) ? Number(value) : undefined
}

/** `view_range: [2, 3]` and `lines: "2-3"` become a first and a last line. */
export const splitLineRange: Rule = (value, site) => {
  if (!(value instanceof Map) || site.tool.name !== "read" || value.has("offset") || value.has("limit"))
    return undefined
  const key = findStray(value, site, /^(?:viewrange|linerange|range|lines)$/)
  if (key === undefined) return undefined
  const range = value.get(key)
  const ends = typeof range === "string" ? /^\[?\s*(\d+)\s*[-:,]\s*(-?\d+)\s*\]?$/.exec(range)?.slice(1) : range
  const [first, last, ...more] = Array.isArray(ends) ? ends : []
  if (first === undefined || last === undefined || more.length) return undefined
  return without(value, key).set("offset", first).set("end_line", last)
}

/** Converts `end_line` to `limit`. A rename would be wrong, since `limit` counts from the offset. */
export const endLineToLimit: Rule = (value, site) => {
  if (!(value instanceof Map) || site.tool.name !== "read" || value.has("limit")) return undefined
  const key = findStray(value, site, /^(?:end|endline|lineend|toline|lastline|endlinenumber|endlineinclusive)$/)
  const last = key === undefined ? undefined : numberIn(value.get(key))
  if (key === undefined || last === undefined) return undefined
  if (last === -1) return without(value, key)
  const first = Math.max(numberIn(value.get("offset")) ?? 1, 1)
  if (last < first) throw new Refusal("conflict", `${quoteKey(key)} is before the first line. Use "offset" and "limit"`)
  return without(value, key).set("limit", new Literal(last - first + 1))
}

const TIME_UNIT = "ms|millis|milliseconds|s|secs?|seconds"
const TIMEOUT_KEY = new RegExp(`^timeout(?:in)?(?:${TIME_UNIT})$`)
const TIME_WITH_UNIT = new RegExp(`^([1-9]\\d{0,8}(?:\\.\\d{1,3})?) ?(${TIME_UNIT})$`)

/** Converts `timeout_seconds: 30` or `timeout: "30s"` to the unit that the tool's description names. */
export const convertTimeout: Rule = (value, site) => {
  const description = propertyOf(site.schema, "timeout")?.description
  if (!(value instanceof Map) || !site.tool.builtIn || !description) return undefined
  const text = value.get("timeout")
  const [, digits, unit] = (typeof text === "string" && TIME_WITH_UNIT.exec(text)) || []
  const key = text === undefined ? findStray(value, site, TIMEOUT_KEY) : "timeout"
  const amount = key === undefined ? undefined : numberIn(key === "timeout" ? digits : value.get(key))
  if (key === undefined || amount === undefined) return undefined
  const milliseconds = /ms$|milli/.test(unit ?? squash(key)) ? amount : Math.round(amount * 1000)
  const timeout = /millisecond/i.test(description) ? milliseconds : milliseconds / 1000
  return without(value, key).set("timeout", new Literal(timeout))
}

/** Turns `ignore_case: true` into `caseSensitive: false`. */
export const invertIgnoreCase: Rule = (value, site) => {
  if (!(value instanceof Map) || !propertyOf(site.schema, "caseSensitive") || value.has("caseSensitive"))
    return undefined
  const key = findStray(value, site, /^(?:i|ignorecase|caseinsensitive)$/)
  const flag = key === undefined ? undefined : value.get(key)
  if (key === undefined || !(flag instanceof Literal) || typeof flag.value !== "boolean") return undefined
  return without(value, key).set("caseSensitive", new Literal(!flag.value))
}
