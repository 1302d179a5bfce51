/** The JSON Schema keywords that tool definitions use in practice. */
export interface Schema {
  readonly type?: string | readonly string[]
  readonly description?: string
  readonly default?: unknown
  readonly enum?: readonly unknown[]
  readonly const?: unknown
  readonly properties?: Readonly<Record<string, Schema>>
  readonly required?: readonly string[]
  readonly additionalProperties?: boolean | Schema
  readonly items?: Schema
  readonly anyOf?: readonly Schema[]
  readonly oneOf?: readonly Schema[]
  readonly allOf?: readonly Schema[]
  readonly minimum?: number
  readonly maximum?: number
  readonly exclusiveMinimum?: number
  readonly exclusiveMaximum?: number
  readonly minLength?: number
  readonly maxLength?: number
  readonly minItems?: number
  readonly maxItems?: number
  readonly pattern?: string
}

export type Path = readonly (string | number)[]

/** One way in which a value misses its schema. `got` is a type, never the value. */
export type Problem =
  | { kind: "missing"; path: Path; expected: string }
  | { kind: "wrong"; path: Path; expected: string; got: string }
  | { kind: "unknown"; path: Path }

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value)
}

/** Looks at own keys only, so that `constructor` and `__proto__` are ordinary names. */
export function propertyOf(schema: Schema, key: string): Schema | undefined {
  return schema.properties && Object.hasOwn(schema.properties, key) ? schema.properties[key] : undefined
}

export function typeOf(value: unknown): string {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value
}

export function typesOf(schema: Schema): readonly string[] {
  return typeof schema.type === "string" ? [schema.type] : (schema.type ?? [])
}

/** Describes a schema in a few words, such as `string` or `"a" | "b"`. */
export function typeName(schema: Schema): string {
  const choices = schema.enum ?? ("const" in schema ? [schema.const] : undefined)
  if (choices) return choices.map((choice) => JSON.stringify(choice)).join(" | ")
  return ((schema.anyOf ?? schema.oneOf)?.map(typeName) ?? typesOf(schema)).join(" | ") || "any value"
}

/** Spells a path as in `todos[0].content`. */
export function pathName(path: Path): string {
  return path.map((step, index) => (typeof step === "number" ? `[${step}]` : index ? `.${step}` : step)).join("")
}

export function fits(value: unknown, schema: Schema): boolean {
  return problemsOf(value, schema).length === 0
}

/** Every problem, not only the first. */
export function problemsOf(value: unknown, schema: Schema, path: Path = [], found: Problem[] = []): Problem[] {
  const expected = unmet(value, schema)
  if (expected) {
    found.push({ kind: "wrong", path, expected, got: typeOf(value) })
    return found
  }
  for (const part of schema.allOf ?? []) problemsOf(value, part, path, found)
  const { items, additionalProperties } = schema
  if (Array.isArray(value) && items) value.forEach((item, index) => problemsOf(item, items, [...path, index], found))
  if (!isRecord(value)) return found

  for (const key of schema.required ?? []) {
    if (Object.hasOwn(value, key)) continue
    found.push({ kind: "missing", path: [...path, key], expected: typeName(propertyOf(schema, key) ?? {}) })
  }
  for (const key of Object.keys(value)) {
    const member = propertyOf(schema, key) ?? additionalProperties
    if (member === false) found.push({ kind: "unknown", path: [...path, key] })
    else if (typeof member === "object") problemsOf(value[key], member, [...path, key], found)
  }
  return found
}

/** Describes what the value should have been, or gives `undefined` if it fits. Its members are not checked. */
function unmet(value: unknown, schema: Schema): string | undefined {
  const types = typesOf(schema)
  const isType = (type: string) => (type === "integer" ? Number.isInteger(value) : type === typeOf(value))
  const equals = (choice: unknown) => JSON.stringify(choice) === JSON.stringify(value)
  const matches =
    (types.length === 0 || types.some(isType)) &&
    (schema.enum?.some(equals) ?? true) &&
    (!("const" in schema) || equals(schema.const)) &&
    (schema.anyOf?.some((branch) => fits(value, branch)) ?? true) &&
    (!schema.oneOf || schema.oneOf.filter((branch) => fits(value, branch)).length === 1)
  if (!matches) return typeName(schema)

  if (Array.isArray(value)) return outside(value.length, schema.minItems, schema.maxItems, " items")
  if (typeof value === "number") {
    if (value <= (schema.exclusiveMinimum ?? -Infinity)) return `more than ${schema.exclusiveMinimum ?? -Infinity}`
    if (value >= (schema.exclusiveMaximum ?? Infinity)) return `less than ${schema.exclusiveMaximum ?? Infinity}`
    return outside(value, schema.minimum, schema.maximum, "")
  }
  if (typeof value !== "string") return undefined
  if (schema.pattern && !new RegExp(schema.pattern, "u").test(value)) return `text matching ${schema.pattern}`
  if (schema.minLength === undefined && schema.maxLength === undefined) return undefined
  return outside(Array.from(value).length, schema.minLength, schema.maxLength, " characters")
}

function outside(size: number, min: number | undefined, max: number | undefined, unit: string): string | undefined {
  if (min !== undefined && size < min) return `at least ${min}${unit}`
  if (max !== undefined && size > max) return `at most ${max}${unit}`
  return undefined
}
