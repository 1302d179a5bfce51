/** Doctor's own checks of a config: for mistakes that OpenCode accepts silently, and for when OpenCode cannot be asked. */
import { visit } from "jsonc-parser"
import { problemsOf, type Path, type Schema } from "../../../plugin/runtime/json-schema"
import { fileReferences } from "../../install/config-file"
import { lineOf, masked, treeOf } from "../../install/json-edit"
import type { Major } from "../../install/locations"
import type { Config } from "../../install/setup"
import { pathsIn, valueAt, type Fault } from "./fault"

const object = (properties: Record<string, Schema>, required?: string[]): Schema => ({
  type: "object",
  properties,
  required,
})
const mapOf = (member: Schema): Schema => ({ type: "object", additionalProperties: member })
const number: Schema = { type: "number" }
const string: Schema = { type: "string" }

function providers(connection: string, required: string[]): Schema {
  const limit = object({ context: number, input: number, output: number }, required)
  return mapOf(object({ [connection]: object({ baseURL: string, apiKey: string }), models: mapOf(object({ limit })) }))
}

/** The settings that doctor reads. OpenCode itself judges the rest. */
function schemaFor(major: Major): Schema {
  return object({
    provider: providers("options", ["context", "output"]),
    compaction: object({ auto: { type: "boolean" } }),
    ...(major === 2 && { providers: providers("settings", []) }),
  })
}

const PROVIDER = "providers?/[^/]*"
const MODEL = `${PROVIDER}/models/[^/]*`
const WINDOW = "(max_?)?(context|ctx)(_?(window|length|size|limit|tokens))?"

/** Keys that are easily put in the wrong place or spelt another way, as patterns over `a/b/c`. */
const STRAY_KEYS: { at: string; right?: RegExp; fix: string }[] = [
  {
    at: `${PROVIDER}/(base_?url|api_?key)`,
    fix: 'Move it into the provider\'s "options" ("settings" under "providers").',
  },
  { at: `${PROVIDER}/(options|settings)/base_?url`, right: /baseURL$/, fix: 'Spell it "baseURL".' },
  { at: `${PROVIDER}/(options|settings)/api_?key`, right: /apiKey$/, fix: 'Spell it "apiKey".' },
  {
    at: `${PROVIDER}(/options|/settings)?/limits?|${MODEL}/(limits?|${WINDOW}|options/limits?|limit/${WINDOW})`,
    right: new RegExp(`^${MODEL}/limit(/context)?$`),
    fix: 'Give the model "limit": {"context": <tokens>, "output": <tokens>}.',
  },
]

export function ownFaults(config: Config, major: Major): Fault[] {
  return [...wrongTypes(config, major), ...strayKeys(config), ...badAddresses(config), ...faultsOfText(config, major)]
}

function wrongTypes({ value }: Config, major: Major): Fault[] {
  return problemsOf(value, schemaFor(major)).map((problem): Fault => {
    const { path: at } = problem
    if (problem.kind !== "wrong") return { at, effect: "invalid", cause: "is missing", fix: "Add it." }
    const isQuoted = problem.got === "string" && /^(\d+|true|false)$/.test(String(valueAt(value, at)))
    const cause = `must be of type ${problem.expected}, not ${problem.got}`
    return { at, effect: "invalid", cause, fix: isQuoted ? "Remove the quotes around its value." : undefined }
  })
}

function strayKeys({ value }: Config): Fault[] {
  return pathsIn(value).flatMap((at): Fault[] => {
    const route = routeOf(at)
    const stray = STRAY_KEYS.find((each) => new RegExp(`^(${each.at})$`, "i").test(route) && !each.right?.test(route))
    return stray ? [{ at, effect: "misread", cause: "means nothing to OpenCode there", fix: stray.fix }] : []
  })
}

function badAddresses({ value }: Config): Fault[] {
  const isAddress = (at: Path) => new RegExp(`^${PROVIDER}/(options|settings)/baseURL$`).test(routeOf(at))
  return pathsIn(value)
    .filter(isAddress)
    .flatMap((at): Fault[] => {
      const address = valueAt(value, at)
      // OpenCode fills in ${NAME} later, and takes an empty address for none.
      if (typeof address !== "string" || /^(\s*https?:\/\/|\$\{|$)/i.test(address)) return []
      return [{ at, effect: "misread", cause: "is no URL", fix: "Start it with http:// or https://." }]
    })
}

/** Joins a path with slashes, leaving out those that a model's id may hold. */
function routeOf(at: Path): string {
  return at.map((step) => String(step).replaceAll("/", "")).join("/")
}

/** Faults that show only in the text: missing `{file:...}` targets, an empty file and repeated keys. */
function faultsOfText({ path: file, text }: Config, major: Major): Fault[] {
  const faults = fileReferences(text, file)
    .filter(({ exists }) => !exists)
    .map(({ target, offset }): Fault => {
      const cause = `{file:...} names ${target}, which is no file`
      // 2.x goes on with an empty text.
      return { at: [], line: lineOf(text, offset), effect: major === 1 ? "invalid" : "misread", cause }
    })
  if (major === 1 && !treeOf(text))
    faults.push({ at: [], effect: "invalid", cause: "it holds no JSON object", fix: "Add {}." })

  const open: Map<string, number>[] = []
  visit(masked(text), {
    onObjectBegin: () => void open.push(new Map()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty(key, offset, _length, _line, _column, parent) {
      const line = lineOf(text, offset)
      const earlier = open.at(-1)?.get(key)
      open.at(-1)?.set(key, line)
      // "//" is how people write comments in plain JSON.
      if (earlier === undefined || !/^\w/.test(key)) return
      const cause = `is given again on line ${line}, and only the last one counts`
      faults.push({ at: [...parent(), key], line: earlier, effect: "misread", cause, fix: "Merge the two." })
    },
  })
  return faults
}
