import { expect, test } from "bun:test"
import Ajv from "ajv"
import published from "../../../options.schema.json"
import { optionsSchema } from "../../../plugin/runtime/options"
import { resolveSettings } from "../../../plugin/runtime/settings"

test("options.schema.json is current (if not, run `npm run schema`)", () => {
  const { $schema: _, ...properties } = published.properties
  expect(properties as object).toEqual(optionsSchema.properties)
})

const validate = new Ajv().compile(published)

test.each([
  [{ $schema: "x", cap: 0, tools: ["write"], bareJsonCalls: "all" }, true],
  [{ cap: -1 }, false],
  [{ cap: "3" }, false],
  [{ tools: [1] }, false],
  [{ caps: 3 }, false],
])("the schema and the plugin agree on %j", (options, valid) => {
  expect(validate(options)).toBe(valid)
  expect(resolveSettings([{ where: "test", options }]).complaints.length === 0).toBe(valid)
})
