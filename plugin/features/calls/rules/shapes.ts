import { quoteKey } from "../explain"
import { meaningOf } from "./keys"
import { findTool, saysNothing } from "../tool-names"
import { readArguments } from "../json/read-arguments"
import { Refusal } from "../refusal"
import { misplacedKeys, missingKeys, soleRequired, strayKeys, treeFits, wants, type Rule, type Site } from "./rule"
import { propertyOf } from "../../../runtime/json-schema"
import { squash } from "./synonyms"
import { isNull, Literal, same, Unreadable, without, type Members, type Tree } from "../json/tree"
import { FILE_TEXT_KEYS, NAME_KEYS, WRAPPER_KEYS } from "../vocabulary"

const LOOKS_LIKE_JSON = /^\s*(?:```\w*\s*)?(?:\{\s*(?:["'}]|\w+\s*:|$)|\[\s*(?:[[{"'\]\d-]|true|false|$)|"[[{])/
const PLAIN_WRAPPER = /^(?:arg(?:ument)?s?|param(?:eter)?s?|(?:tool|action)?input|raw|value)$/
/** Trying one copies the object, so thousands of them would take quadratic time. */
const MAX_WRAPPERS = 4
const MAX_HEADER_LENGTH = 30

/** The one value that a string encodes. Text that starts as JSON and cannot be read throws. */
function decoded(text: string): Tree | undefined {
  if (!LOOKS_LIKE_JSON.test(text)) return undefined
  const [value, ...others] = readArguments(text)
  if (others.length) throw new Unreadable("syntax")
  return value
}

/** `"[{...}]"` where a list or an object belongs. */
export const decodeJson: Rule = (value, { schema }) =>
  typeof value === "string" && wants(schema, "object", "array") && !wants(schema, "string") ? decoded(value) : undefined

/** `["notes.txt"]` where one value belongs. */
export const unwrapList: Rule = (value, { schema, key, tool }) => {
  // A server that guesses at types may have cut a file's text down to the brackets inside it.
  if (tool.builtIn && tool.name !== "todowrite" && FILE_TEXT_KEYS.has(key ?? "")) return undefined
  return Array.isArray(value) && value.length === 1 && schema.type && !wants(schema, "array") ? value[0] : undefined
}

/** `todos: {todos: [...]}` and `filePath: {type: "string", value: "a"}`. File text could really be such an object. */
export const unwrapValue: Rule = (value, { schema, key, tool }) => {
  if (!(value instanceof Map) || key === undefined || !schema.type || wants(schema, "object")) return undefined
  if (tool.builtIn && FILE_TEXT_KEYS.has(key)) return undefined
  const [only, ...others] = without(value, "type")
  if (!only || others.length || propertyOf(schema.items ?? {}, only[0])) return undefined
  return [key, "value", "items", "item"].includes(only[0]) ? only[1] : undefined
}

function knows(members: Members, site: Site): boolean {
  return [...members.keys()].some((key) => WRAPPER_KEYS.has(squash(key)) || meaningOf(key, site))
}

/** The arguments inside a wrapper's value, if that is what it holds. */
function wrapped(inner: Tree | undefined, site: Site): Members | undefined {
  if (typeof inner === "string") return wrapped(decoded(inner), site)
  if (Array.isArray(inner)) return inner.length === 1 ? wrapped(inner[0], site) : undefined
  return inner instanceof Map && knows(inner, site) ? inner : undefined
}

/** `{arguments: {...}}`, `{name, parameters: "{...}"}`, and a one-entry `edits` list beside the path. */
export const unwrapEnvelope: Rule = (value, site) => {
  if (!(value instanceof Map)) return undefined
  const { schema, tool } = site
  const isIncomplete = missingKeys(value, schema).length > 0
  const isWrapper = (key: string) =>
    WRAPPER_KEYS.has(squash(key)) ||
    squash(key) === squash(tool.name) ||
    (value.size === 1 && isIncomplete && value.get(key) instanceof Map)
  for (const key of misplacedKeys(value, site).filter(isWrapper).slice(0, MAX_WRAPPERS)) {
    const member = value.get(key)
    // Beside a complete call, text under such a key is only a remark.
    if (typeof member === "string" && !isIncomplete && value.size > 1 && !value.has("name")) continue
    const inner = wrapped(member, site)
    if (!inner) continue
    const outer = withoutOwnName(without(value, key), site)
    const added = [...inner].filter(([name, each]) => !same(outer.get(name), each))
    const contradicts = added.some(([name]) => outer.has(name))
    if (added.length > 0 && !contradicts) return new Map([...outer, ...added])
  }
  return undefined
}

/** An envelope names its tool, which must be the one that was called. */
function withoutOwnName(envelope: Members, { schema, tool, tools }: Site): Members {
  const names = [...envelope].filter(([key, name]) => {
    if (!NAME_KEYS.has(squash(key)) || typeof name !== "string" || saysNothing(name)) return false
    const named = findTool(name, tools)
    if (!named || named === tool || propertyOf(schema, key)) return named === tool
    throw new Refusal(
      "conflict",
      `the arguments are wrapped in a call to ${quoteKey(name)}. Call one tool, with no wrapper`,
    )
  })
  return without(envelope, ...names.map(([key]) => key))
}

/** `"ls"` or `{arguments: "ls"}` for a tool that needs just one text, and a bare list for one that needs just a list. */
export const nameOnlyArgument: Rule = (value, site) => {
  if (!site.isRoot) return undefined
  const { schema } = site
  const isWrapper = (key: string) => PLAIN_WRAPPER.test(squash(key))
  const [wrapper, rival] = value instanceof Map ? strayKeys(value, schema).filter(isWrapper) : []
  const bare = value instanceof Map ? (wrapper === undefined ? undefined : value.get(wrapper)) : value
  if (bare === undefined || rival !== undefined) return undefined
  // `[]` and `"{}"` are how some servers say that there were no arguments.
  const isText =
    typeof bare === "string" && bare.trim() !== "" && !LOOKS_LIKE_JSON.test(bare) && !propertyOf(schema, bare)
  const isList = Array.isArray(bare) && bare.length > 0
  const key = isText ? soleRequired(schema, "string") : isList ? soleRequired(schema, "array") : undefined
  if (key === undefined) return undefined
  const others = value instanceof Map ? withoutOwnName(without(value, wrapper ?? ""), site) : new Map<string, Tree>()
  return others.has(key) ? undefined : others.set(key, bare)
}

/** The arguments are themselves one item of the only list that the tool takes. */
export const rootIsItem: Rule = (value, site) => {
  const key = soleRequired(site.schema, "array")
  if (!site.isRoot || !(value instanceof Map) || key === undefined || value.has(key)) return undefined
  const item = propertyOf(site.schema, key)?.items ?? {}
  const lead = value.get(item.required?.[0] ?? "")
  const isItem = lead !== undefined && !Array.isArray(lead)
  return isItem && strayKeys(value, site.schema).length === value.size ? new Map([[key, [value]]]) : undefined
}

/** One item where a list belongs. `"a, b"` might be two, and `{}` is none. */
export const wrapItem: Rule = (value, { schema }) => {
  if (Array.isArray(value) || isNull(value) || !wants(schema, "array") || treeFits(value, schema)) return undefined
  const isOneItem = typeof value === "string" ? /^[^,\n]+$/.test(value) : !(value instanceof Map) || value.size > 0
  return isOneItem ? [value] : undefined
}

/** `null`, `""` or `-1` standing for "not given" on an optional key that does not allow it. */
export const dropEmptyOptionals: Rule = (value, { schema }) => {
  if (!(value instanceof Map)) return undefined
  const empty = [...value].filter(([key, member]) => {
    const declared = propertyOf(schema, key)
    return declared && !schema.required?.includes(key) && meansNothing(key, member) && !treeFits(member, declared)
  })
  return empty.length ? without(value, ...empty.map(([key]) => key)) : undefined
}

function meansNothing(key: string, value: Tree): boolean {
  if (typeof value === "string")
    return /^\s*(?:null|none|undefined)?\s*$/i.test(value.slice(0, 32)) && value.length < 32
  if (!(value instanceof Literal)) return (Array.isArray(value) ? value.length : value.size) === 0
  return value.value === null || ((key === "timeout" || key === "limit") && (value.value === 0 || value.value === -1))
}

/** `path: "undefined"` in a search, which OpenCode 2.x drops too. The search then covers any such folder as well. */
export const dropUnsetPath: Rule = (value, { tool }) => {
  if (!(value instanceof Map) || (tool.name !== "glob" && tool.name !== "grep")) return undefined
  const path = value.get("path")
  return path === "undefined" || path === "null" ? without(value, "path") : undefined
}

/** Labels that only decorate: a todo's priority, a question's header, an option's description. */
export const fillLabels: Rule = (value, { schema, tool }) => {
  if (tool.name !== "todowrite" && tool.name !== "question") return undefined
  const needs = (key: string) => schema.required?.includes(key)
  if (typeof value === "string" && needs("label")) return new Map([["label", value]])
  if (!(value instanceof Map)) return undefined
  const lacks = (key: string) => needs(key) && (!value.has(key) || isNull(value.get(key)))
  const question = value.get("question")
  if (lacks("priority") && value.has("content")) return new Map(value).set("priority", "medium")
  if (lacks("description") && value.has("label")) return new Map(value).set("description", "")
  if (!lacks("header") || typeof question !== "string") return undefined
  const letters = Array.from(question.slice(0, 4 * MAX_HEADER_LENGTH))
  const header = letters.length > MAX_HEADER_LENGTH ? `${letters.slice(0, MAX_HEADER_LENGTH - 1).join("")}…` : question
  return new Map(value).set("header", header)
}
