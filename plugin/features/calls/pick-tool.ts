import { findTool, isPlaceholderName } from "./tool-names"
import { strayKeys, treeFits } from "./rules/rule"
import { squash } from "./rules/synonyms"
import type { Tool, Tools } from "./tools"
import type { Tree } from "./json/tree"
import { NAME_KEYS, WRAPPER_KEYS } from "./vocabulary"

/** Other agents have one editor tool that reads, creates or edits a file, depending on its `command`. */
const EDITOR = /editor$|basededittool$/
const EDITOR_COMMANDS = new Map(Object.entries({ view: "read", create: "write" }))
const SEARCH = /^(?:\w+\.)?search(?:_?files)?$/i
const GREP_KEY = /^(?:pattern|regex|path)$/
const ARGUMENTS_IN_NAME = /<arg_key>[^<]+<\/arg_key>|<parameter=[^>]+>|\{\s*["']|\(\s*\w+\s*=/

/**
 * Separates a name from arguments embedded in it. Some servers send the whole call as the name:
 * `read<arg_key>filePath</arg_key>...`.
 */
export function splitName(name: string): { name: string; embedded: string } {
  const at = name.search(ARGUMENTS_IN_NAME)
  return at > 0 ? { name: name.slice(0, at).replace(/\($/, ""), embedded: name.slice(at) } : { name, embedded: "" }
}

/** The tool for each of a call's values, or `undefined` when that would be a guess. */
export function targetsOf(name: string, values: Tree[], tools: Tools): Tool[] | undefined {
  const targets = values.map((value) => targetOf(name, value, tools))
  if (targets.every((tool) => tool !== undefined)) return targets

  // Joined calls can have joined names: `readbash`.
  const longestFirst = [...tools.values()].sort((a, b) => b.name.length - a.name.length)
  let rest = name
  const joined = values.map(() => {
    const tool = longestFirst.find((each) => rest.startsWith(each.name))
    rest = rest.slice(tool?.name.length)
    return tool
  })
  return rest === "" && joined.every((tool) => tool !== undefined) ? joined : undefined
}

function targetOf(name: string, args: Tree, tools: Tools): Tool | undefined {
  const exact = tools.get(name)
  if (exact || !(args instanceof Map)) return exact ?? findTool(name, tools)
  const command = args.get("command")
  const routed = EDITOR.test(squash(name)) && typeof command === "string" ? EDITOR_COMMANDS.get(command) : undefined
  if (routed) return tools.get(routed)
  const keys = [...args.keys()]
  // A tool named `search` is taken for grep only if it has one of grep's keys.
  const isGrep = SEARCH.test(name) && keys.some((key) => GREP_KEY.test(key))
  if (!isPlaceholderName(name)) return findTool(name, tools) ?? (isGrep ? tools.get("grep") : undefined)

  const inner = args.get(keys.find((key) => NAME_KEYS.has(squash(key))) ?? "name")
  if (typeof inner === "string" && keys.some((key) => WRAPPER_KEYS.has(squash(key)))) return findTool(inner, tools)
  const [only, second] = toolsThatTake(args, tools)
  return second ? undefined : only
}

/** The tools whose schemas these arguments fit as they are, with no key left over. */
export function toolsThatTake(args: Tree | undefined, tools: Tools): Tool[] {
  if (!(args instanceof Map) || args.size === 0) return []
  return [...tools.values()].filter(
    ({ schema }) => schema?.properties && strayKeys(args, schema).length === 0 && treeFits(args, schema),
  )
}
