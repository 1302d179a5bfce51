import { fits, propertyOf, typesOf, type Schema } from "../../../runtime/json-schema"
import type { Tool, Tools } from "../tools"
import { toPlain, type Members, type Tree } from "../json/tree"

/** Where a value stands in a call, and the schema that it should fit there. */
export interface Site {
  readonly tool: Tool
  readonly tools: Tools
  readonly schema: Schema
  /** The key that holds the value, and the object that has that key. The root and a list's items have neither. */
  readonly key?: string
  readonly parent?: Members
  readonly isRoot: boolean
  /** Describes a change for the log, in place of the rule's name. */
  record(change: string): void
}

/**
 * Gives the repaired value, or `undefined` when the rule does not apply. A rule must not apply to its own result, and
 * must not change its input. It throws a `Refusal` when the value could mean two different things.
 */
export type Rule = (value: Tree, site: Site) => Tree | undefined

/** Whether the schema allows one of these types. */
export function wants(schema: Schema, ...types: string[]): boolean {
  const declared = typesOf(schema)
  return types.some((type) => declared.includes(type) || (type === "object" && !declared.length && !!schema.properties))
}

export function treeFits(value: Tree, schema: Schema): boolean {
  return fits(toPlain(value), schema)
}

export function missingKeys(members: Members, schema: Schema): string[] {
  return (schema.required ?? []).filter((key) => !members.has(key))
}

/**
 * The keys that the schema does not declare. None count if it allows additional keys and no required key is missing.
 */
export function strayKeys(members: Members, schema: Schema): string[] {
  if (!schema.properties || (schema.additionalProperties && missingKeys(members, schema).length === 0)) return []
  return [...members.keys()].filter((key) => !propertyOf(schema, key))
}

/** The stray keys that a rule may rename or move. In an MCP or custom tool they may be data, if its schema allows. */
export function misplacedKeys(members: Members, { schema, tool }: Site): string[] {
  const mayBeData = !tool.builtIn && schema.additionalProperties !== false && missingKeys(members, schema).length === 0
  return mayBeData ? [] : strayKeys(members, schema)
}

/** The required key, if there is just one and it has this type. */
export function soleRequired(schema: Schema, type: string): string | undefined {
  const [key, ...others] = schema.required ?? []
  return key !== undefined && others.length === 0 && wants(propertyOf(schema, key) ?? {}, type) ? key : undefined
}
