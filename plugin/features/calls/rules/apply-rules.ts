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
  trimPathDebris,
} from "./values"

export type RepairKind = "name" | "key" | "shape" | "syntax" | "stream" | "text-call"

/** One thing that was repaired. `what` is a rule's name or a renamed key, never a value. */
export interface Change {
  kind: RepairKind
  what: string
}

/** At each value, the first rule that applies is applied, and the list starts over until none does. */
const RULES: [name: string, kind: RepairKind, rule: Rule][] = [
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
  ["path-debris", "shape", trimPathDebris],
]

type Place = Omit<Site, "record">

/** Applies the rules to a call's arguments, at every depth, and adds what they did to `changes`. */
export function applyRules(args: Tree, tool: Tool, tools: Tools, schema: Schema, changes: Change[]): Tree {
  return repair(args, { tool, tools, schema, isRoot: true }, changes)
}

/** Whether a call needs no rule, as most do not. Only two rules apply to scalars that fit under declared keys. */
export function needsNoRule(args: Members, tool: Tool, tools: Tools, schema: Schema): boolean {
  for (const [key, member] of args) {
    if (!propertyOf(schema, key) || member instanceof Map || Array.isArray(member)) return false
  }
  const site: Site = { tool, tools, schema, isRoot: true, record() {} }
  if (!treeFits(args, schema) || dropUnsetPath(args, site) !== undefined) return false
  for (const [key, member] of args) {
    if (trimPathDebris(member, { ...site, key, parent: args, isRoot: false }) !== undefined) return false
  }
  return true
}

function repair(value: Tree, place: Place, changes: Change[]): Tree {
  const { anyOf, oneOf } = place.schema
  const branches = anyOf ?? oneOf
  if (branches && !place.schema.properties) return repairUnion(value, place, branches, changes)
  for (let round = 0; round < 2 * MAX_DEPTH; round++) {
    // We know nothing of another's tool but its schema, so what fits that is right.
    if (!place.tool.builtIn && treeFits(value, place.schema)) return value
    const next = applyFirst(value, place, changes) ?? repairChildren(value, place, changes)
    // A repaired child can open the way for a rule here: "-1" must be a number before it can mean "no timeout".
    if (next === undefined) return value
    value = next
  }
  throw new Unreadable("depth")
}

function applyFirst(value: Tree, place: Place, changes: Change[]): Tree | undefined {
  const recorded: string[] = []
  const site = { ...place, record: (what: string) => void recorded.push(what) }
  for (const [name, kind, rule] of RULES) {
    const next = rule(value, site)
    if (next === undefined) continue
    for (const what of recorded.length ? recorded : [name]) changes.push({ kind, what })
    return next
  }
  return undefined
}

/** `undefined` when no child changed. */
function repairChildren(value: Tree, { tool, tools, schema }: Place, changes: Change[]): Tree | undefined {
  const before = changes.length
  const inner = { tool, tools, isRoot: false }
  const { items, additionalProperties } = schema
  let next: Tree | undefined
  if (Array.isArray(value) && items) next = value.map((item) => repair(item, { ...inner, schema: items }, changes))
  if (value instanceof Map) {
    next = new Map(value)
    for (const [key, member] of value) {
      const declared = propertyOf(schema, key) ?? additionalProperties
      if (typeof declared === "object")
        next.set(key, repair(member, { ...inner, schema: declared, key, parent: value }, changes))
    }
  }
  return changes.length > before ? next : undefined
}

/** A union is repaired only when every branch that can be met leads to the same value. */
function repairUnion(value: Tree, place: Place, branches: readonly Schema[], changes: Change[]): Tree {
  if (treeFits(value, place.schema)) return value
  const readings = branches.flatMap((schema) => {
    const own: Change[] = []
    const repaired = repair(value, { ...place, schema }, own)
    return treeFits(repaired, place.schema) ? [{ repaired, own }] : []
  })
  const [first] = readings
  if (!first || readings.some(({ repaired }) => !same(repaired, first.repaired))) return value
  for (const change of first.own) changes.push(change)
  return first.repaired
}
