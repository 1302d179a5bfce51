import { explainInvalid } from "./explain"
import { checkHazards } from "./rules/hazards"
import { Refusal } from "./refusal"
import { missingKeys, strayKeys } from "./rules/rule"
import { applyRules, needsNoRule, type Change } from "./rules/apply-rules"
import { isRecord, problemsOf, propertyOf, type Schema } from "../../runtime/json-schema"
import type { Tool, Tools } from "./tools"
import { isNull, toPlain, type Tree } from "./json/tree"

/**
 * One call's arguments, fit to run. `undefined` when they should go on as they came:
 * they are valid, or they miss the schema of a tool that OpenCode does not validate. Throws a `Refusal`.
 *
 * `changes` holds what was repaired before, and gains what is repaired here.
 */
export function repairArguments(args: Tree, tool: Tool, tools: Tools, changes: Change[]): Tree | undefined {
  const { schema } = tool
  if (!schema) return undefined
  if (tool.builtIn && changes.length === 0 && args instanceof Map && needsNoRule(args, tool, tools, schema)) {
    checkHazards(tool.name, schema, args, false)
    return undefined
  }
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

/** A call that needed arguments and has none. */
export function isEmpty(args: Tree, { schema }: Tool): boolean {
  const hasNone = isNull(args) || (args instanceof Map && args.size === 0)
  return hasNone && (schema?.required?.length ?? 0) > 0
}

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
  const kept = [...value].filter(([key]) => !strays.has(key))
  return new Map(kept.map(([key, member]) => [key, declaredOnly(member, propertyOf(schema, key) ?? {})]))
}
