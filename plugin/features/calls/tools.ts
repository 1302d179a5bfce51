import { isRecord, type Schema } from "../../runtime/json-schema"
import { BUILT_IN_TOOLS } from "../../pipeline/built-in-tools"

/** A tool that the model was offered. */
export interface Tool {
  readonly name: string
  /** OpenCode validates the arguments of its own tools, and of no others. */
  readonly builtIn: boolean
  /** `undefined` when it uses a keyword that we do not understand, which rules out any repair. */
  readonly schema: Schema | undefined
}

export type Tools = ReadonlyMap<string, Tool>

const ANNOTATIONS =
  "$schema $id $comment $defs definitions title description default examples format deprecated readOnly writeOnly"
const LIMITS = "minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems"
const PLAIN_KEYWORDS = new Set(`${ANNOTATIONS} type enum const required`.split(" "))
const NUMERIC_KEYWORDS = new Set(LIMITS.split(" "))
/** References can multiply a small schema into a huge one, and a recursive one has no end. */
const MAX_SCHEMA_NODES = 5000
const MAX_SCHEMA_DEPTH = 32

/** Describes an offered tool. `parameters` gives its JSON Schema, and is called only if the schema is needed. */
export function offer(name: string, parameters: () => unknown): Tool {
  let read: { schema: Schema | undefined } | undefined
  return {
    name,
    builtIn: BUILT_IN_TOOLS.has(name),
    // Most offered tools are not called, so their schemas are never read.
    get schema() {
      if (read) return read.schema
      // A schema whose reading throws is not read again.
      read = { schema: undefined }
      return (read.schema = simplify(parameters() ?? { type: "object" }))
    },
  }
}

/** A copy of a schema with its references inlined, or `undefined` if it has a keyword that is not supported. */
function simplify(root: unknown): Schema | undefined {
  let nodes = 0
  let isSupported = true
  const giveUp = (): Schema => {
    isSupported = false
    return {}
  }

  function read(node: unknown, depth: number): Schema {
    if (node === true) return {}
    if (!isSupported || !isRecord(node) || ++nodes > MAX_SCHEMA_NODES || depth > MAX_SCHEMA_DEPTH) return giveUp()
    const child = (value: unknown) => read(value, depth + 1)
    const { $ref, ...keywords } = node
    if ($ref !== undefined) {
      const onlyAnnotations = Object.keys(keywords).every((keyword) => ANNOTATIONS.split(" ").includes(keyword))
      return onlyAnnotations ? child(resolve(root, $ref)) : giveUp()
    }
    const entries = Object.entries(keywords).map(([keyword, value]): [string, unknown] => {
      if (keyword === "properties" && isRecord(value)) {
        return [keyword, Object.fromEntries(Object.entries(value).map(([key, member]) => [key, child(member)]))]
      }
      if (/^(?:any|one|all)Of$/.test(keyword) && Array.isArray(value)) return [keyword, value.map(child)]
      if (keyword === "additionalProperties" && typeof value === "boolean") return [keyword, value]
      if (keyword === "additionalProperties" || keyword === "items") return [keyword, child(value)]
      return [keyword, isPlain(keyword, value) ? value : giveUp()]
    })
    return Object.fromEntries(entries)
  }

  const schema = read(root, 0)
  return isSupported ? schema : undefined
}

function isPlain(keyword: string, value: unknown): boolean {
  if (NUMERIC_KEYWORDS.has(keyword)) return typeof value === "number"
  if (keyword === "required" || keyword === "enum") return Array.isArray(value)
  // Zod adds this to every record, and it restricts nothing.
  if (keyword === "propertyNames") return JSON.stringify(value) === '{"type":"string"}'
  if (keyword !== "pattern") return PLAIN_KEYWORDS.has(keyword)
  try {
    return typeof value === "string" && Boolean(new RegExp(value, "u"))
  } catch {
    return false
  }
}

function resolve(root: unknown, reference: unknown): unknown {
  if (typeof reference !== "string" || !reference.startsWith("#/")) return undefined
  const steps = reference.split("/").slice(1)
  return steps.reduce((node, step) => (isRecord(node) && Object.hasOwn(node, step) ? node[step] : undefined), root)
}
