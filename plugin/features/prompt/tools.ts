import { SHELL_TOOLS } from "../../pipeline/built-in-tools"
import type { ChatRequest } from "../../pipeline/wire/chat"
import { isRecord, type Schema } from "../../runtime/json-schema"
import type { IsOriginal } from "./authorship"
import { TOOL_WORDING, type ToolWording } from "./wording"

/** The built-in tools' descriptions by name, each without the list or other text that is added to it later. */
export type BuiltInDescriptions = ReadonlyMap<string, string>

const SHELL_NAME = /(?<=Shell: |using )(?:bash|zsh|fish|dash|ksh|sh|nu|pwsh|powershell|cmd)\b/i
const SYSTEM_NAME = /\b(?:linux|darwin|macos|win32|windows)\b/gi
/** The one directory outside the project that OpenCode lets the model use without asking. */
const SCRATCH_DIRECTORY = /(?<=`)[^`\n]*[\\/]opencode(?=`)/

/** The request with short descriptions of the built-in tools. Every tool keeps its parameters and their types. */
export function withShortTools(body: ChatRequest, builtIn: BuiltInDescriptions, isOriginal: IsOriginal): ChatRequest {
  const tools = body.tools?.map((tool) => {
    const { name = "", description = "", parameters } = tool.function ?? {}
    const [own, wording] = [builtIn.get(name), TOOL_WORDING.get(name)]
    if (!own || !wording || !parameters || !description.includes(own)) return tool
    if (!isOriginal(name, [withoutLocalDetails(own), ...descriptionsIn(parameters).sort()].join("\n"))) return tool
    const short = wording.description + (SHELL_TOOLS.has(name) ? shellDetails(own) : "")
    const shortened = {
      ...tool.function,
      description: description.replace(own, () =>
        own.endsWith("\n") && !description.endsWith(own) ? `${short}\n` : short,
      ),
      parameters: shortSchema(parameters, wording),
    }
    // This is the protocol's default.
    if (shortened.strict === false) delete shortened.strict
    return { ...tool, function: shortened }
  })
  return tools ? { ...body, tools } : body
}

/** What only OpenCode's description tells the model about this machine. */
function shellDetails(description: string): string {
  const shell = SHELL_NAME.exec(description)?.[0]
  const scratch = SCRATCH_DIRECTORY.exec(description)?.[0]
  return (shell ? ` The shell is ${shell}.` : "") + (scratch ? ` Put temporary files in ${scratch}.` : "")
}

/** Leaves out what differs between machines and years, so that one checksum serves for all. */
function withoutLocalDetails(description: string): string {
  return description
    .replace(SCRATCH_DIRECTORY, "")
    .replace(SHELL_NAME, "")
    .replace(SYSTEM_NAME, "")
    .replace(/\b20\d\d\b/g, "")
}

function descriptionsIn(node: unknown): string[] {
  if (typeof node !== "object" || node === null) return []
  return Object.entries(node).flatMap(([key, value]) =>
    key === "description" && typeof value === "string" ? value : descriptionsIn(value),
  )
}

/** `hint` replaces the schema's description. */
function shortSchema(schema: Schema, wording: ToolWording, hint?: string): Schema {
  const entries = Object.entries(schema).flatMap(([keyword, value]: [string, unknown]): [string, unknown][] => {
    if (keyword === "description" && hint !== undefined) return hint ? [[keyword, hint]] : []
    if (saysNothing(keyword, value)) return []
    if (keyword === "items" && isRecord(value)) return [[keyword, shortSchema(value, wording)]]
    if (keyword !== "properties" || !isRecord(value)) return [[keyword, value]]
    const properties = Object.entries(value).map(([name, each]) => [
      name,
      isRecord(each) ? shortSchema(each, wording, wording.parameters[name]) : each,
    ])
    return [[keyword, Object.fromEntries(properties)]]
  })
  return Object.fromEntries(entries)
}

/**
 * 1.x names the dialect in every schema, and gives every integer the bounds of JavaScript's own. 2.x forbids unknown
 * keys in every schema, though it drops them without complaint.
 */
function saysNothing(keyword: string, value: unknown): boolean {
  const isBound = keyword === "minimum" || keyword === "maximum"
  if (keyword === "additionalProperties") return value === false
  return keyword === "$schema" || (isBound && Math.abs(Number(value)) === Number.MAX_SAFE_INTEGER)
}
