import { isDeepStrictEqual } from "node:util"
import Ajv from "ajv"
import { repairCall } from "../../plugin/features/calls/repair-call"
import { cases, type Case } from "../support/cases"
import { installOnce } from "../support/install-once.js"
import { builtInSchemas, builtInTools } from "../support/tools"

/** The arguments that would run. It throws to refuse. */
type Coercer = (name: string, text: string) => unknown

const ajv = new Ajv({ strict: false })

async function coercers(): Promise<Record<string, Coercer>> {
  const directory = new URL("libraries/", import.meta.url)
  installOnce(directory, "the libraries to compare with")
  const load = (file: string) => import(new URL(`node_modules/${file}`, directory).pathname)
  const { parseJsonWithRepair } = await load("@mariozechner/pi-ai/dist/utils/json-parse.js")
  const { validateToolArguments } = await load("@mariozechner/pi-ai/dist/utils/validation.js")
  const { coerceBySchema } = await load("@ai-sdk-tool/parser/dist/schema-coerce.js")
  const relaxed = await load("@ai-sdk-tool/parser/dist/rjson.js")
  return {
    "no repair": (_, text) => JSON.parse(text),
    "@mariozechner/pi-ai": (name, text) =>
      validateToolArguments({ name, parameters: builtInSchemas[name] }, { name, arguments: parseJsonWithRepair(text) }),
    "@ai-sdk-tool/parser": (name, text) => coerceBySchema(relaxed.parse(text), builtInSchemas[name]),
    toolmend(name, text) {
      const verdict = repairCall({ name, arguments: text }, builtInTools)
      if (verdict.outcome === "refused") throw new Error(verdict.message)
      return JSON.parse(verdict.outcome === "repaired" ? verdict.calls[0].arguments : text)
    },
  }
}

function judge(coerce: Coercer, { call, expect }: Case) {
  const schema = builtInSchemas[call!.name]
  const declared = (args) => Object.fromEntries(Object.entries(args).filter(([key]) => key in schema.properties!))
  let args: unknown
  try {
    args = coerce(call!.name, call!.arguments)
  } catch {
    args = undefined
  }
  if (!ajv.validate(schema, args)) return expect.outcome === "refuse" ? "right" : "not recovered"
  const isRight = expect.outcome === "run" && isDeepStrictEqual(declared(args), declared(expect.calls[0].args))
  return isRight ? "right" : "ran wrongly"
}

/** Scores the reported cases that depend on nothing but one call's argument text. */
export async function run() {
  const items = cases.filter(
    (item) =>
      item.set === "reported" &&
      item.call &&
      item.call.name in builtInSchemas &&
      item.finish !== "length" &&
      !(item.expect.outcome === "run" && item.expect.calls.length > 1),
  )
  const rows = Object.entries(await coercers()).map(([library, coerce]) => {
    const row = { library, cases: items.length, right: 0, "not recovered": 0, "ran wrongly": 0 }
    for (const item of items) row[judge(coerce, item)]++
    return row
  })
  console.table(rows)
}
