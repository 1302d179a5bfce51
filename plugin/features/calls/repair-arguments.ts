import { explainInvalid } from "./explain"
import { checkHazards } from "./rules/hazards"
import { Refusal } from "./refusal"
import { missingKeys, strayKeys } from "./rules/rule"
import { applyRules, type Change } from "./rules/apply-rules"
import { isRecord, problemsOf, propertyOf, type Schema } from "../../runtime/json-schema"
import type { Tool, Tools } from "./tools"
import { isNull, toPlain, type Members, type Tree } from "./json/tree"

/**
 * Gives one call's repaired arguments, or throws a `Refusal`. It gives `undefined` when they should go on as they came,
 * because they are valid or because they miss the schema of a tool that OpenCode does not validate.
 *
 * `changes` holds the repairs that were made before, and those made here are added to it.
 */
export function repairArguments(args: Tree, tool: Tool, tools: Tools, changes: Change[]): Tree | undefined {
  const { schema } = tool
  if (!schema) return undefined
  const own: Change[] = []
  const repaired = applyRules(args, tool, tools, schema, own)
  const isChanged = own.length > 0 || changes.length > 0
  if (tool.builtIn && repaired instanceof Map) checkHazards(tool.name, schema, repaired, isChanged)

  // OpenCode ignores keys that its tools do not know.
  const result = tool.builtIn ? declaredOnly(repaired, schema) : repaired
  const problems = problemsOf(toPlain(result), schema)
  if (problems.length === 0) {
    for (const change of own) changes.push(change)
    return isChanged ? result : undefined
  }
  if (!tool.builtIn) return undefined
  throw mismatch(repaired, schema)
}

/** Whether a call has no arguments although its tool requires some. */
export function isEmpty(args: Tree, { schema }: Tool): boolean {
  const hasNone = isNull(args) || (args instanceof Map && args.size === 0)
  return hasNone && (schema?.required?.length ?? 0) > 0
}

/** The refusal for arguments that do not fit their schema. */
export function mismatch(args: Tree, schema: Schema): Refusal {
  const plain = toPlain(args)
  const detail = explainInvalid(plain, { ...schema, additionalProperties: true }) ?? "they do not fit the schema"
  if (plain === null || (isRecord(plain) && Object.keys(plain).length === 0)) return new Refusal("empty", detail)
  return new Refusal(args instanceof Map && missingKeys(args, schema).length > 0 ? "missing" : "invalid", detail)
}

function declaredOnly(value: Tree, schema: Schema): Tree {
  const { items } = schema
  if (Array.isArray(value) && items) return value.map((item) => declaredOnly(item, items))
  if (!(value instanceof Map) || !schema.properties) return value
  const strays = new Set(strayKeys(value, schema))
  const kept: Members = new Map()
  for (const [key, member] of value) {
    if (!strays.has(key)) kept.set(key, declaredOnly(member, propertyOf(schema, key) ?? {}))
  }
  return kept
}
