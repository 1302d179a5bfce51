import type { Schema } from "../../runtime/json-schema"

/** The syntax tree of an Effect Schema, which is how 1.x describes a tool's parameters to plugins. */
interface Node {
  _tag: string
  propertySignatures?: { name: string; type: Node }[]
  indexSignatures?: unknown[]
  rest?: Node[]
  types?: Node[]
  literal?: unknown
  encoding?: { to: Node }[]
  context?: { isOptional?: boolean }
  annotations?: { description?: string }
  checks?: {
    annotations?: { description?: string; meta?: { _tag?: string; minimum?: number; exclusiveMinimum?: number } }
  }[]
}

/** The JSON Schema of the same values. Any part that we do not know accepts anything. */
export function fromEffectSchema(parameters: unknown): Schema {
  return convert((parameters as { ast: Node }).ast)
}

const onTheWire = (node: Node): Node => node.encoding?.at(-1)?.to ?? node

function convert(decoded: Node): Schema {
  const node = onTheWire(decoded)
  const description = [node, ...(node.checks ?? [])].findLast((each) => each.annotations?.description)?.annotations
    ?.description
  return { ...shapeOf(node), ...(description ? { description } : {}) }
}

function shapeOf(node: Node): Schema {
  const { _tag: tag, propertySignatures = [], rest = [] } = node
  if (tag === "String" || tag === "Boolean" || tag === "Null") return { type: tag.toLowerCase() }
  if (tag === "Literal") return { type: typeof node.literal, enum: [node.literal] }
  if (tag === "Arrays") return { type: "array", items: rest[0] ? convert(rest[0]) : {} }
  if (tag === "Number") {
    const checks = (node.checks ?? []).map((check) => check.annotations?.meta ?? {})
    const bounds = checks.flatMap((check) =>
      Object.entries(check).filter(([key]) => /^(?:exclusiveM|m)inimum$/.test(key)),
    )
    return {
      type: checks.some((check) => check._tag === "isInt") ? "integer" : "number",
      ...Object.fromEntries(bounds),
    }
  }
  if (tag === "Union") {
    const branches = (node.types ?? []).filter((each) => each._tag !== "Undefined").map(convert)
    if (branches.length === 1) return branches[0] ?? {}
    const isTextChoice = branches.every((branch) => branch.type === "string" && branch.enum)
    return isTextChoice ? { type: "string", enum: branches.flatMap((branch) => branch.enum) } : { anyOf: branches }
  }
  if (tag !== "Objects" || node.indexSignatures?.length) return {}
  return {
    type: "object",
    properties: Object.fromEntries(propertySignatures.map(({ name, type }) => [name, convert(type)])),
    required: propertySignatures.filter(({ type }) => !onTheWire(type).context?.isOptional).map(({ name }) => name),
  }
}
