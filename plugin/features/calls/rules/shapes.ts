import { quoteKey } from "../explain"
import { meaningOf } from "./keys"
import { findTool, isPlaceholderName } from "../tool-names"
import { readArguments } from "../json/read-arguments"
import { Refusal } from "../refusal"
import { misplacedKeys, missingKeys, soleRequired, strayKeys, treeFits, wants, type Rule, type Site } from "./rule"
import { propertyOf } from "../../../runtime/json-schema"
import { squash } from "./synonyms"
import { isNull, Literal, same, Unreadable, without, type Members, type Tree } from "../json/tree"
import { FILE_TEXT_KEYS, NAME_KEYS, WRAPPER_KEYS } from "../vocabulary"

const LOOKS_LIKE_JSON = /^\s*(?:```\w*\s*)?(?:\{\s*(?:["'}]|\w+\s*:|$)|\[\s*(?:[[{"'\]\d-]|true|false|$)|"[[{])/
const PLAIN_WRAPPER = /^(?:arg(?:ument)?s?|param(?:eter)?s?|(?:tool|action)?input|raw|value)$/
/** Trying a wrapper key copies the object, so thousands of such keys would take quadratic time. */
const MAX_WRAPPERS = 4
const MAX_HEADER_LENGTH = 30

/** The one value that a string encodes. Text that starts as JSON and cannot be read throws. */
function decoded(text: string): Tree | undefined {
  if (!LOOKS_LIKE_JSON.test(text)) return undefined
  const [value, ...others] = readArguments(text)
  if (others.length) throw new Unreadable("syntax")
  return value
}

/** Parses a string such as `"[{...}]"` where a list or an object belongs. */
export const decodeJson: Rule = (value, { schema }) =>
  typeof value === "string" && wants(schema, "object", "array") && !wants(schema, "string") ? decoded(value) : undefined

/** Takes the item out of `["notes.txt"]` where one value belongs. */
export const unwrapList: Rule = (value, { schema, key, tool }) => {
  // A server that guesses at types may have cut a file's text down to the brackets inside it.
  if (tool.builtIn && tool.name !== "todowrite" && FILE_TEXT_KEYS.has(key ?? "")) return undefined
  return Array.isArray(value) && value.length === 1 && schema.type && !wants(schema, "array") ? value[0] : undefined
}

/**
 * Takes the value out of `todos: {todos: [...]}` or `filePath: {type: "string", value: "a"}`.
 * File text is left alone, because a JSON file could really hold such an object.
 */
export const unwrapValue: Rule = (value, { schema, key, tool }) => {
  if (!(value instanceof Map) || key === undefined || !schema.type || wants(schema, "object")) return undefined
  if (tool.builtIn && FILE_TEXT_KEYS.has(key)) return undefined
  const [only, ...others] = without(value, "type")
  if (!only || others.length || propertyOf(schema.items ?? {}, only[0])) return undefined
  return [key, "value", "items", "item"].includes(only[0]) ? only[1] : undefined
}

function hasKnownKey(members: Members, site: Site): boolean {
  return [...members.keys()].some((key) => WRAPPER_KEYS.has(squash(key)) || meaningOf(key, site))
}

/** The arguments inside a wrapper's value, if that is what it holds. */
function wrapped(inner: Tree | undefined, site: Site): Members | undefined {
  if (typeof inner === "string") return wrapped(decoded(inner), site)
  if (Array.isArray(inner)) return inner.length === 1 ? wrapped(inner[0], site) : undefined
  return inner instanceof Map && hasKnownKey(inner, site) ? inner : undefined
}

/** Unwraps `{arguments: {...}}`, `{name, parameters: "{...}"}`, and a one-entry `edits` list beside the path. */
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
    // If the call is complete without it, a string under a wrapper key is taken for a remark.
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

/** Removes the tool's name from an envelope, and refuses the call if the envelope names another tool. */
function withoutOwnName(envelope: Members, { schema, tool, tools }: Site): Members {
  const names = [...envelope].filter(([key, name]) => {
    if (!NAME_KEYS.has(squash(key)) || typeof name !== "string" || isPlaceholderName(name)) return false
    const named = findTool(name, tools)
    if (!named || named === tool || propertyOf(schema, key)) return named === tool
    throw new Refusal(
      "conflict",
      `the arguments are wrapped in a call to ${quoteKey(name)}. Call one tool, with no wrapper`,
    )
  })
  return without(envelope, ...names.map(([key]) => key))
}

/** Puts a bare string or list, as in `"ls"` or `{arguments: "ls"}`, under the tool's only required key. */
export const nameOnlyArgument: Rule = (value, site) => {
  if (!site.isRoot) return undefined
  const { schema } = site
  const isWrapper = (key: string) => PLAIN_WRAPPER.test(squash(key))
  const [wrapper, second] = value instanceof Map ? strayKeys(value, schema).filter(isWrapper) : []
  const bare = value instanceof Map ? (wrapper === undefined ? undefined : value.get(wrapper)) : value
  if (bare === undefined || second !== undefined) return undefined
  // `[]` and `"{}"` are how some servers say that there were no arguments.
  const isText =
    typeof bare === "string" && bare.trim() !== "" && !LOOKS_LIKE_JSON.test(bare) && !propertyOf(schema, bare)
  const isList = Array.isArray(bare) && bare.length > 0
  const key = isText ? soleRequired(schema, "string") : isList ? soleRequired(schema, "array") : undefined
  if (key === undefined) return undefined
  const others = value instanceof Map ? withoutOwnName(without(value, wrapper ?? ""), site) : new Map<string, Tree>()
  return others.has(key) ? undefined : others.set(key, bare)
}

/** Wraps arguments that are themselves one item of the tool's only required list, such as a single todo. */
export const rootIsItem: Rule = (value, site) => {
  const key = soleRequired(site.schema, "array")
  if (!site.isRoot || !(value instanceof Map) || key === undefined || value.has(key)) return undefined
  const item = propertyOf(site.schema, key)?.items ?? {}
  const lead = value.get(item.required?.[0] ?? "")
  const isItem = lead !== undefined && !Array.isArray(lead)
  return isItem && strayKeys(value, site.schema).length === value.size ? new Map([[key, [value]]]) : undefined
}

/** Wraps one item where a list belongs. `"a, b"` is left alone as it might be two items, and `{}` as it is none. */
export const wrapItem: Rule = (value, { schema }) => {
  if (Array.isArray(value) || isNull(value) || !wants(schema, "array") || treeFits(value, schema)) return undefined
  const isOneItem = typeof value === "string" ? /^[^,\n]+$/.test(value) : !(value instanceof Map) || value.size > 0
  return isOneItem ? [value] : undefined
}

/** Drops an optional key whose `null`, `""` or `-1` means "not given", if its schema does not allow that value. */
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

/** Drops `path: "undefined"` from a search, as OpenCode 2.x does. A folder of that name would still be searched. */
export const dropUnsetPath: Rule = (value, { tool }) => {
  if (!(value instanceof Map) || (tool.name !== "glob" && tool.name !== "grep")) return undefined
  const path = value.get("path")
  return path === "undefined" || path === "null" ? without(value, "path") : undefined
}

/**
 * Fills in required fields that are only displayed: a todo's priority, a question's header, an option's description.
 */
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
