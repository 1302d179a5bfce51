import { expect, test } from "bun:test"
import Ajv from "ajv"
import fc from "fast-check"
import { TEMPLATE_TOKEN } from "../../../plugin/features/calls/json/tagged-arguments"
import { repairCall, repairParsedCall } from "../../../plugin/features/calls/repair-call"
import { hardText, runs } from "../../support/arbitraries"
import { builtInSchemas, builtInTools, offering } from "../../support/tools"

/** Keys and values that the rules would take for mistakes. */
const key = fc.constantFrom(
  ..."id _id ID kind query q path file_path filePath content text properties arguments input value items name".split(
    " ",
  ),
  ..."timeout timeout_ms limit doc doc.id items[0] custom".split(" "),
)
const text = fc.oneof(hardText, fc.constantFrom("", "2", "true", "null", "undefined", "[1]", '{"id": 1}', "30s", "A"))
const anything = fc.oneof(text, fc.jsonValue({ maxDepth: 1 }), fc.dictionary(key, text, { maxKeys: 2 }))

const { objectSchema } = fc.letrec<Record<string, any>>((tie) => ({
  objectSchema: fc
    .tuple(
      fc.dictionary(key, tie("schema"), { maxKeys: 4 }),
      fc.nat(2),
      fc.constantFrom<object>({}, ...[true, false, { type: "string" }].map((each) => ({ additionalProperties: each }))),
    )
    .map(([properties, count, rest]) => ({
      type: "object",
      properties,
      required: Object.keys(properties).slice(0, count),
      ...rest,
    })),
  schema: fc.oneof(
    { maxDepth: 3 },
    fc
      .constantFrom("string", "integer", "number", "boolean", ["string", "null"], ["integer", "array"])
      .map((type) => ({ type })),
    fc.constantFrom({}, { enum: ["a", "A", 1, null] }, { type: "object" }),
    tie("objectSchema"),
    tie("schema").map((items) => ({ type: "array", items })),
    fc.tuple(tie("schema"), tie("schema")).map((anyOf) => ({ anyOf })),
  ),
}))

function fitting(schema: any, others: boolean): fc.Arbitrary<any> {
  if (schema.enum) return fc.constantFrom(...schema.enum)
  if (schema.anyOf) return fc.oneof(...schema.anyOf.map((branch) => fitting(branch, others)))
  if (Array.isArray(schema.type)) return fc.oneof(...schema.type.map((type) => fitting({ type }, others)))
  if (schema.type === "array") return fc.array(fitting(schema.items ?? {}, others), { maxLength: 2 })
  if (schema.type !== "object") {
    const integer = fc.integer({ min: schema.minimum ?? ("exclusiveMinimum" in schema ? 1 : -1), max: 99 })
    return (
      { string: text, integer, number: integer, boolean: fc.boolean(), null: fc.constant(null) }[schema.type] ??
      anything
    )
  }
  const { properties = {}, required = [], additionalProperties = others } = schema
  const members = Object.entries(properties).map(([name, member]) => [name, fitting(member, others)])
  const extra = fc.dictionary(key, additionalProperties === true ? anything : text, {
    maxKeys: additionalProperties ? 3 : 0,
  })
  return fc
    .tuple(fc.record(Object.fromEntries(members), { requiredKeys: required }), extra)
    .map(([declared, more]) => ({
      ...Object.fromEntries(Object.entries(more).filter(([name]) => !(name in properties))),
      ...declared,
    }))
}

const ajv = new Ajv({ strict: false, validateSchema: false, meta: false })

test("a call of an MCP or custom tool that fits its schema is never touched", () => {
  const sent = objectSchema.chain((schema) => fc.tuple(fc.constant(schema), fitting(schema, true)))
  fc.assert(
    fc.property(sent, ([schema, args]: any) => {
      expect(ajv.validate(schema, args)).toBe(true)
      ajv.removeSchema(schema)
      const tools = offering({ ...builtInSchemas, custom: schema })
      expect(repairCall({ name: "custom", arguments: JSON.stringify(args) }, tools).outcome).toBe("unchanged")
      expect(repairParsedCall(args, tools.get("custom")!, tools).outcome).toBe("unchanged")
    }),
    runs,
  )
})

/** The values that fit a built-in tool's schema and are still no call that a model means. */
function isDebris([name, value]: [string, any]) {
  if (name === "command") return value.trim() === ""
  if (name === "questions") return value.length === 0
  if (!["filePath", "path", "workdir"].includes(name)) return false
  return /^(?:|null|undefined)$|[\r\n]|<\/?(?:arg_|parameter)/.test(value) || TEMPLATE_TOKEN.test(value)
}

test.each(Object.entries(builtInSchemas))("nor is one of %s that has only declared keys", (name, schema) => {
  const valid = fitting(schema, false).filter((args) => !Object.entries(args).some(isDebris))
  fc.assert(
    fc.property(valid, (args) => {
      expect(ajv.validate(schema, args)).toBe(true)
      expect(repairCall({ name, arguments: JSON.stringify(args) }, builtInTools).outcome).toBe("unchanged")
    }),
    { ...runs, numRuns: Math.ceil(runs.numRuns / 5) },
  )
})
