import { quoteKey } from "../explain"
import { TEMPLATE_TOKEN } from "../json/tagged-arguments"
import { Refusal } from "../refusal"
import { misplacedKeys, strayKeys, wants, type Rule, type Site } from "./rule"
import { propertyOf } from "../../../runtime/json-schema"
import { isSlip, isSynonym, squash } from "./synonyms"
import { isNull, JSON_NUMBER, Literal, same, without, type Members, type Tree } from "../json/tree"
import { FILE_TEXT_KEYS } from "../vocabulary"

const MAX_KEY_LENGTH = 200
const SHELL_NAME = /^(?:\/\S*\/)?(?:ba|z|da|fi)?sh$|^(?:powershell|pwsh|cmd)$/

/** What a key says once template tokens, the tool's name ahead of them, and a stutter are gone. Squashed. */
function wordIn(key: string, { tool }: Site): string {
  if (key.length > MAX_KEY_LENGTH) return ""
  const bare = key.replace(/^\W*parameter(?:=| name=)/, "")
  const parts = (/[<[]/.test(bare) ? bare.split(TEMPLATE_TOKEN) : [bare]).map(squash).filter(Boolean)
  const word = (parts.length > 1 && parts[0] === squash(tool.name) ? parts.slice(1) : parts).join("")
  const half = word.slice(0, word.length / 2)
  return half.length > 2 && word === half + half ? half : word
}

/** The declared key that a stray one stands for, and whether it is that very word. */
export function meaningOf(sent: string, site: Site, taken: (key: string) => boolean = () => false) {
  const { schema, tool } = site
  const word = wordIn(sent, site)
  const declared = Object.keys(schema.properties ?? {})
  const spelled = declared.filter((key) => squash(key) === word)
  if (spelled.length > 0) return spelled.length === 1 && spelled[0] ? { key: spelled[0], exact: true } : undefined

  const free = declared.filter((key) => !taken(key))
  const required = free.filter((key) => schema.required?.includes(key))
  const optional = tool.builtIn ? free.filter((key) => !required.includes(key)) : []
  const [key, rival] =
    [
      required.filter((key) => isSynonym(word, key, tool.name)),
      optional.filter((key) => isSynonym(word, key, tool.name)),
      required.filter((key) => key.length > 5 && isSlip(word, key)),
    ].find((keys) => keys.length > 0) ?? []
  return key !== undefined && rival === undefined ? { key, exact: false } : undefined
}

/** A key with no value, or a blank where a blank means nothing, leaves room for a synonym. */
function isGiven(members: Members, key: string, { tool }: Site): boolean {
  const value = members.get(key)
  if (value === undefined) return false
  return !tool.builtIn || !(isNull(value) || (value === "" && !FILE_TEXT_KEYS.has(key)))
}

/** `replace: true` is no replacement text, and `shell: "bash"` is no command. */
function couldBe(value: Tree, sent: string, key: string, { schema }: Site): boolean {
  if (value instanceof Literal && typeof value.value === "boolean")
    return wants(propertyOf(schema, key) ?? {}, "boolean")
  if (squash(sent) === "commands" && Array.isArray(value)) return value.length === 1
  return !(squash(sent) === "shell" && typeof value === "string" && SHELL_NAME.test(value))
}

/** `file_path`, `fileContent`, `<arg_key>command`. */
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
    const rival = sources.get(key)
    if (rival !== undefined && !same(value.get(rival), member)) {
      const both = `${quoteKey(rival)} and ${quoteKey(sent)}`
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

/** `end_line` counts from the top and `limit` from the offset, so a rename would be wrong. */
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

/** `timeout_seconds: 30` or `timeout: "30s"` for a timeout that is counted in milliseconds, and the reverse. */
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

/** `ignore_case: true` where the tool has `caseSensitive`. */
export const invertIgnoreCase: Rule = (value, site) => {
  if (!(value instanceof Map) || !propertyOf(site.schema, "caseSensitive") || value.has("caseSensitive"))
    return undefined
  const key = findStray(value, site, /^(?:i|ignorecase|caseinsensitive)$/)
  const flag = key === undefined ? undefined : value.get(key)
  if (key === undefined || !(flag instanceof Literal) || typeof flag.value !== "boolean") return undefined
  return without(value, key).set("caseSensitive", new Literal(!flag.value))
}
