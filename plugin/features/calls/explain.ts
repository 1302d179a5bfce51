import {
  fits,
  isRecord,
  pathName,
  problemsOf,
  propertyOf,
  typeName,
  typesOf,
  type Problem,
  type Schema,
} from "../../runtime/json-schema"
import { isTypo, isSynonym, squash } from "./rules/synonyms"

const MAX_PROBLEMS = 20
const MAX_KEYS = 20
const MAX_EXAMPLE_VALUE_LENGTH = 200
const MAX_KEY_LENGTH = 40

/**
 * Says what is wrong with a call and what a right one looks like, or `undefined` if it fits its schema.
 * The last sentence has no full stop.
 */
export function explainInvalid(args: unknown, schema: Schema): string | undefined {
  const problems = problemsOf(args, schema)
  if (problems.length === 0) return undefined
  if (args === undefined || args === null || (isRecord(args) && Object.keys(args).length === 0)) {
    return `no arguments arrived. The call was empty, so send it again with every required key.\n${usage(schema)}`
  }
  const shown = problems.slice(0, MAX_PROBLEMS).map((problem) => describe(problem, args, schema))
  if (problems.length > shown.length) shown.push(`and ${problems.length - shown.length} more`)
  const received = isRecord(args) ? `Received keys: ${keyList(Object.keys(args))}.\n` : ""
  return `${shown.join("; ")}.\n${received}${usage(schema, args)}`
}

/** The expected keys with their types, and the smallest call that has them. */
export function usage(schema: Schema, sent?: unknown): string {
  return `Expected keys: ${signature(schema) || "none"}.\nA minimal correct call: ${JSON.stringify(example(schema, "value", sent))}`
}

/** Quotes a key that the model sent. It is shortened, because a damaged key may be a piece of a file. */
export function quoteKey(key: string): string {
  return JSON.stringify(key.length > MAX_KEY_LENGTH ? `${key.slice(0, MAX_KEY_LENGTH)}...` : key)
}

function keyList(keys: string[]): string {
  return [...keys.slice(0, MAX_KEYS).map(quoteKey), ...(keys.length > MAX_KEYS ? ["..."] : [])].join(", ")
}

function describe(problem: Problem, args: unknown, schema: Schema): string {
  const name = problem.path.length ? quoteKey(pathName(problem.path)) : "the arguments"
  if (problem.kind === "unknown") return `${name} is not a known key`
  if (problem.kind === "wrong") return `${name} must be ${problem.expected} (got ${problem.got})`

  const key = String(problem.path.at(-1))
  let [holder, holderSchema] = [args, schema]
  for (const step of problem.path.slice(0, -1)) {
    holder = (holder as Record<string | number, unknown>)[step]
    holderSchema = (typeof step === "number" ? holderSchema.items : propertyOf(holderSchema, step)) ?? {}
  }
  const lookalike = Object.keys(holder as object).find(
    (sent) =>
      !propertyOf(holderSchema, sent) && (squash(sent) === squash(key) || isSynonym(sent, key) || isTypo(sent, key)),
  )
  const hint = lookalike === undefined ? "" : ` (you sent ${quoteKey(lookalike)}: did you mean "${key}"?)`
  return `missing required key ${name}${hint}`
}

function signature(schema: Schema): string {
  const entries = Object.entries(schema.properties ?? {})
  return entries
    .map(([key, member]) => `${key} (${shape(member)}${schema.required?.includes(key) ? "" : ", optional"})`)
    .join(", ")
}

function shape(schema: Schema): string {
  if (schema.items) return `array of ${shape(schema.items)}`
  return schema.properties ? `{${signature(schema)}}` : typeName(schema)
}

/** The value that the example call shows for a string. */
export function placeholder(key: string): string {
  return `<${key} goes here>`
}

/** A small model copies the example, placeholders included. So a short value that it got right is used as it was sent. */
function example(schema: Schema, key = "value", sent?: unknown): unknown {
  const isShortValue =
    sent !== undefined && sent !== "" && !isRecord(sent) && JSON.stringify(sent).length <= MAX_EXAMPLE_VALUE_LENGTH
  if (isShortValue && schema.type !== undefined && fits(sent, schema)) return sent
  if ("const" in schema) return schema.const
  if (schema.enum) return schema.enum[0]
  const branch = (schema.anyOf ?? schema.oneOf)?.[0]
  const [type] = typesOf(schema)
  if (branch && !type) return example(branch, key)
  if (type === "array") return [example(schema.items ?? {})]
  if (type === "boolean") return true
  if (type === "number" || type === "integer") return Math.max(schema.minimum ?? 1, (schema.exclusiveMinimum ?? 0) + 1)
  if (type !== "object" && !schema.properties) return placeholder(key)
  return Object.fromEntries(
    (schema.required ?? []).map((name) => [
      name,
      example(
        propertyOf(schema, name) ?? {},
        name,
        isRecord(sent) && Object.hasOwn(sent, name) ? sent[name] : undefined,
      ),
    ]),
  )
}
