import { expect, test } from "bun:test"
import Ajv from "ajv"
import fc from "fast-check"
import { repairCall } from "../../../plugin/features/calls/repair-call"
import { readArguments } from "../../../plugin/features/calls/json/read-arguments"
import { fits } from "../../../plugin/runtime/json-schema"
import { unrunnableCall } from "../../../plugin/features/calls/unrunnable-call"
import { RULES } from "../../../plugin/features/calls/rules/apply-rules"
import type { Rule } from "../../../plugin/features/calls/rules/rule"
import { toJson } from "../../../plugin/features/calls/json/tree"
import { anyCall, hardText, runs, validCall } from "../../support/arbitraries"
import { builtInSchemas, builtInTools, object, offering } from "../../support/tools"

const ajv = new Ajv({ strict: false })
const repair = (name: string, text: string) => repairCall({ name, arguments: text }, builtInTools)
const layout = fc.constantFrom(0, 1, "\t")

test("a valid call is unchanged, whatever its content", () => {
  fc.assert(
    fc.property(validCall, layout, ({ name, args }, indent) => {
      expect(repair(name, JSON.stringify(args, null, indent))).toEqual({ outcome: "unchanged", empty: false })
    }),
    runs,
  )
})

test("a rule that changes valid arguments needs only its row in the table", () => {
  const dropPrompt: Rule = (value, { key }) =>
    key === "command" && typeof value === "string" && value.startsWith("$ ") ? value.slice(2) : undefined
  const call = JSON.stringify({ command: "$ ls" })
  expect(repair("bash", call).outcome).toBe("unchanged")
  RULES.push(["drop-prompt", "shape", dropPrompt])
  try {
    expect(repair("bash", call)).toEqual({
      outcome: "repaired",
      calls: [{ name: "bash", arguments: '{"command":"ls"}' }],
      changes: [{ kind: "shape", what: "drop-prompt" }],
    })
  } finally {
    RULES.pop()
  }
})

test("the scanner agrees with JSON.parse on valid JSON", () => {
  fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), fc.dictionary(hardText, hardText)), layout, (value, indent) => {
      const text = JSON.stringify({ value }, null, indent)
      expect(readArguments(text).map((tree) => toJson(tree))).toEqual([JSON.stringify({ value })])
    }),
    runs,
  )
})

test("a repaired call satisfies its schema and needs no second repair; a refused one leaves nothing runnable", () => {
  fc.assert(
    fc.property(anyCall, (call) => {
      const verdict = repairCall(call, builtInTools)
      if (verdict.outcome === "refused") {
        const left = unrunnableCall(call, verdict, builtInTools)
        expect(left.name in builtInSchemas && ajv.validate(builtInSchemas[left.name], JSON.parse(left.arguments))).toBe(
          false,
        )
      }
      for (const { name, arguments: text } of verdict.outcome === "repaired" ? verdict.calls : []) {
        expect(ajv.validate(builtInSchemas[name], JSON.parse(text))).toBe(true)
        expect(repair(name, text).outcome).toBe("unchanged")
      }
    }),
    runs,
  )
})

test("file text survives every repair around it", () => {
  const damages: ((args: object) => string)[] = [
    (args) => JSON.stringify(JSON.stringify(args)),
    (args) => JSON.stringify({ arguments: JSON.stringify(args) }),
    (args) => `{}${JSON.stringify(args)}${JSON.stringify(args)}`,
    (args) => `\`\`\`json\n${JSON.stringify(args).slice(0, -1)},}\n\`\`\``,
    (args) => JSON.stringify(args).slice(1),
    (args) => JSON.stringify(args).replace(/\\(.)/g, (whole, code) => (code === "n" ? "\n" : whole)),
  ]
  fc.assert(
    fc.property(hardText, fc.constantFrom(...damages), (content, damage) => {
      const verdict = repair("write_file", damage({ path: "a.txt", file_text: content }))
      expect(verdict).toMatchObject({ calls: [{ arguments: JSON.stringify({ filePath: "a.txt", content }) }] })
    }),
    runs,
  )
})

test("a call that is cut anywhere is refused as cut off", () => {
  fc.assert(
    fc.property(validCall, layout, fc.boolean(), ({ name, args }, indent, isEncodedTwice) => {
      const once = JSON.stringify(args, null, indent)
      const text = isEncodedTwice ? JSON.stringify(once) : once
      for (let length = 1; length < text.length; length++) {
        const verdict = repair(name, text.slice(0, length))
        if (verdict.outcome !== "refused" || verdict.kind !== "cut-off") throw new Error(text.slice(0, length))
      }
      expect(repairCall({ name, arguments: text }, builtInTools, true)).toMatchObject({ kind: "cut-off" })
    }),
    { ...runs, numRuns: Math.ceil(runs.numRuns / 4) },
  )
})

const key = fc.constantFrom("query", "limit", "maxResults", "items", "value", "name")
const { schema } = fc.letrec<{ schema: object }>((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom<object>(
      ...["string", "number", "integer", "boolean", "null", ["string", "null"], ["integer", "array"]].map((type) => ({
        type,
      })),
      { type: "integer", minimum: 1, exclusiveMaximum: 9 },
      { type: "string", minLength: 2, pattern: "^[a-z]" },
      { enum: ["a", "B", 1] },
      {},
    ),
    tie("schema").map((items) => ({ type: "array", items, maxItems: 2 })),
    fc
      .tuple(fc.constantFrom("anyOf", "oneOf", "allOf"), tie("schema"), tie("schema"))
      .map(([how, ...parts]) => ({ [how]: parts })),
    fc
      .tuple(fc.dictionary(key, tie("schema")), fc.dictionary(key, tie("schema")), fc.boolean())
      .map(([required, optional, additionalProperties]) => ({
        ...object(required as any, optional as any),
        additionalProperties,
      })),
  ),
}))
const { value } = fc.letrec<{ value: unknown }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom<unknown>("a", "b", "ab", "", "2", "true", "[1]", '{"query": 1}', 0, 1, 2.5, -1, true, null),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(fc.oneof(key, fc.constantFrom("q", "max_results", "arguments")), tie("value"), { maxKeys: 3 }),
  ),
}))

test("for any tool's schema, we judge as ajv does, and a repair satisfies it", () => {
  fc.assert(
    fc.property(schema, value, (member, sent) => {
      const parameters = object({ query: member })
      const isValid = new Ajv({ strict: false, validateSchema: false, meta: false }).compile(parameters)
      const args = { query: sent }
      expect(fits(args, parameters)).toBe(isValid(args))

      const tools = offering({ custom: parameters })
      const verdict = repairCall({ name: "custom", arguments: JSON.stringify(args) }, tools)
      if (isValid(args)) expect(verdict.outcome).toBe("unchanged")
      expect(verdict.outcome).not.toBe("refused")
      for (const call of verdict.outcome === "repaired" ? verdict.calls : []) {
        expect(isValid(JSON.parse(call.arguments))).toBe(true)
        expect(repairCall(call, tools).outcome).toBe("unchanged")
      }
    }),
    runs,
  )
})
