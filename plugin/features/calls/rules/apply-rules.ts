import { convertTimeout, endLineToLimit, invertIgnoreCase, renameKeys, splitLineRange } from "./keys"
import { treeFits, type Rule, type Site } from "./rule"
import { propertyOf, type Schema } from "../../../runtime/json-schema"
import {
  decodeJson,
  dropEmptyOptionals,
  dropUnsetPath,
  fillLabels,
  nameOnlyArgument,
  rootIsItem,
  unwrapEnvelope,
  unwrapList,
  unwrapValue,
  wrapItem,
} from "./shapes"
import { unflattenKeys } from "./unflatten"
import type { Tool, Tools } from "../tools"
import { MAX_DEPTH, same, Unreadable, type Members, type Tree } from "../json/tree"
import {
  appendArgs,
  joinArgv,
  joinGlobs,
  matchChoice,
  parseScalar,
  serialiseJsonFile,
  spellScalar,
  trimPathMarkup,
} from "./values"

export type RepairKind = "name" | "key" | "shape" | "syntax" | "stream" | "text-call"

/** One thing that was repaired. `what` is a rule's name or a renamed key, never a value. */
export interface Change {
  kind: RepairKind
  what: string
}

/**
 * At each value, the first rule that applies is applied, and the list starts over until none does. Every call to one of
 * OpenCode's own tools passes through all of them, valid or not, so a rule should test its cheapest condition first.
 */
export const RULES: [name: string, kind: RepairKind, rule: Rule][] = [
  ["decode-json", "shape", decodeJson],
  ["json-file", "shape", serialiseJsonFile],
  ["unwrap-list", "shape", unwrapList],
  ["unwrap-value", "shape", unwrapValue],
  ["unwrap-envelope", "shape", unwrapEnvelope],
  ["drop-empty", "shape", dropEmptyOptionals],
  ["unset-path", "shape", dropUnsetPath],
  ["unflatten", "shape", unflattenKeys],
  ["root-item", "shape", rootIsItem],
  ["rename-keys", "key", renameKeys],
  ["line-range", "key", splitLineRange],
  ["end-line", "key", endLineToLimit],
  ["timeout-unit", "key", convertTimeout],
  ["ignore-case", "key", invertIgnoreCase],
  ["append-args", "shape", appendArgs],
  ["only-argument", "shape", nameOnlyArgument],
  ["wrap-item", "shape", wrapItem],
  ["fill-label", "shape", fillLabels],
  ["parse-scalar", "shape", parseScalar],
  ["spell-scalar", "shape", spellScalar],
  ["match-choice", "shape", matchChoice],
  ["join-argv", "shape", joinArgv],
  ["join-globs", "shape", joinGlobs],
  ["path-debris", "shape", trimPathMarkup],
]

/** Applies the rules to a call's arguments, at every depth, and adds what they did to `changes`. */
export function applyRules(args: Tree, tool: Tool, tools: Tools, schema: Schema, changes: Change[]): Tree {
  const details: string[] = []
  const record = (detail: string) => void details.push(detail)
  const siteOf = (schema: Schema, key?: string, parent?: Members, isRoot = false): Site => {
    return { tool, tools, schema, key, parent, isRoot, record }
  }

  function repair(value: Tree, site: Site, changes: Change[]): Tree {
    const branches = site.schema.anyOf ?? site.schema.oneOf
    if (branches && !site.schema.properties) return repairUnion(value, site, branches, changes)
    for (let round = 0; round < 2 * MAX_DEPTH; round++) {
      // Of an MCP or custom tool we know only the schema, so whatever fits it is right.
      if (!tool.builtIn && treeFits(value, site.schema)) return value
      // The rules run again after a child's repair, since "-1" must be a number before it can mean "no timeout".
      const next = applyFirstRule(value, site, changes) ?? repairChildren(value, site.schema, changes)
      if (next === undefined) return value
      value = next
    }
    throw new Unreadable("depth")
  }

  function applyFirstRule(value: Tree, site: Site, changes: Change[]): Tree | undefined {
    for (const [name, kind, rule] of RULES) {
      const next = rule(value, site)
      if (next === undefined) continue
      for (const what of details.length ? details.splice(0) : [name]) changes.push({ kind, what })
      return next
    }
    return undefined
  }

  /** Gives `undefined` when no child changed. */
  function repairChildren(value: Tree, schema: Schema, changes: Change[]): Tree | undefined {
    const { items, additionalProperties } = schema
    if (Array.isArray(value) && items) {
      const repaired = value.map((item) => repair(item, siteOf(items), changes))
      return repaired.some((item, index) => item !== value[index]) ? repaired : undefined
    }
    if (!(value instanceof Map)) return undefined
    let copy: Members | undefined
    for (const [key, member] of value) {
      const declared = propertyOf(schema, key) ?? additionalProperties
      const repaired = typeof declared === "object" ? repair(member, siteOf(declared, key, value), changes) : member
      if (repaired !== member) (copy ??= new Map(value)).set(key, repaired)
    }
    return copy
  }

  /** A union is repaired only when every branch that the value can be made to fit gives the same result. */
  function repairUnion(value: Tree, site: Site, branches: readonly Schema[], changes: Change[]): Tree {
    if (treeFits(value, site.schema)) return value
    const candidates = branches.flatMap((schema) => {
      const own: Change[] = []
      const repaired = repair(value, { ...site, schema }, own)
      return treeFits(repaired, site.schema) ? [{ repaired, own }] : []
    })
    const [first] = candidates
    if (!first || candidates.some(({ repaired }) => !same(repaired, first.repaired))) return value
    for (const change of first.own) changes.push(change)
    return first.repaired
  }

  return repair(args, siteOf(schema, undefined, undefined, true), changes)
}
