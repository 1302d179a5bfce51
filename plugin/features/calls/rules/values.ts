import { TEMPLATE_TOKEN } from "../json/tagged-arguments"
import { Refusal } from "../refusal"
import { wants, type Rule, type Site } from "./rule"
import { squash } from "./synonyms"
import { JSON_NUMBER, Literal, toJson, without, type Tree } from "../json/tree"
import { FILE_TEXT_KEYS, PATH_KEYS } from "../vocabulary"
import { SHELL_TOOLS } from "../../../pipeline/built-in-tools"

const BOOLEANS = new Map(Object.entries({ true: true, yes: true, 1: true, false: false, no: false, 0: false }))
const MAX_SCALAR_LENGTH = 64
const MAX_PATH_LENGTH = 4096

/** Converts `"2"` where a number belongs, and `"True"` or `1` where a boolean does. */
export const parseScalar: Rule = (value, { schema }) => {
  if (wants(schema, "string")) return undefined
  const isNumber = value instanceof Literal && typeof value.value === "number"
  const text = isNumber && !wants(schema, "number", "integer") ? toJson(value) : value
  if (typeof text !== "string" || text.length > MAX_SCALAR_LENGTH) return undefined
  const word = text.trim().toLowerCase()
  if (wants(schema, "number", "integer") && JSON_NUMBER.test(word)) {
    // The host would round an id that is too long for a double.
    return Math.abs(Number(word)) <= Number.MAX_SAFE_INTEGER ? new Literal(Number(word), word) : undefined
  }
  const flag = wants(schema, "boolean") ? BOOLEANS.get(word) : undefined
  return flag === undefined ? undefined : new Literal(flag)
}

/** Converts `1.10` where a string belongs. This needs the original spelling, since the parsed number is 1.1. */
export const spellScalar: Rule = (value, { schema, key, tool }) => {
  if (!(value instanceof Literal) || value.value === null || !wants(schema, "string")) return undefined
  if (typeof value.value === "number") return wants(schema, "number", "integer") ? undefined : value.spelling
  const isPathOrCommand = tool.builtIn && key !== undefined && (PATH_KEYS.has(key) || key === "command")
  return wants(schema, "boolean") || isPathOrCommand ? undefined : value.spelling
}

/** Corrects the case or separators of an enum's value, as from `"Markdown"` to `"markdown"`. */
export const matchChoice: Rule = (value, { schema }) => {
  if (typeof value !== "string" || !schema.enum || schema.enum.includes(value)) return undefined
  const plain = (text: string) => text.toLowerCase().replace(/[\s_-]/g, "")
  const alike = schema.enum.filter((choice) => typeof choice === "string" && plain(choice) === plain(value))
  return alike.length === 1 ? (alike[0] as string) : undefined
}

/** `include: ["*.ts", "*.js"]` becomes the one glob `{*.ts,*.js}`. */
export const joinGlobs: Rule = (value, { tool, key }) => {
  if (tool.name !== "grep" || key !== "include" || !Array.isArray(value) || value.length < 2) return undefined
  const isPlain = (glob: Tree): glob is string => typeof glob === "string" && /^[^{},!/]+$/.test(glob)
  return value.every(isPlain) ? `{${value.join(",")}}` : undefined
}

/** Serialises an object or list that was sent as the content of a JSON file. */
export const serialiseJsonFile: Rule = (value, { tool, key, parent }) => {
  if (tool.name !== "write" || key !== "content" || typeof value === "string" || value instanceof Literal)
    return undefined
  const file = parent?.get("filePath") ?? parent?.get("path")
  if (typeof file !== "string" || !/\.(?:json[c5]?|ipynb|webmanifest)$/i.test(file)) return undefined
  const [first] = Array.isArray(value) ? value : []
  if ((typeof first === "string" && /^\s*[[{]/.test(first)) || hasRoundedNumber(value)) {
    throw new Refusal("unsafe", '"content" is not text, and could be written out in more than one way. Send one string')
  }
  return toJson(value, "  ")
}

function hasRoundedNumber(tree: Tree): boolean {
  if (typeof tree === "string") return false
  if (tree instanceof Literal) return !tree.spelling && Math.abs(Number(tree.value)) > Number.MAX_SAFE_INTEGER
  return [...tree.values()].some(hasRoundedNumber)
}

/** The command line that runs `argv`, unless an item could be meant either as a word or as shell syntax. */
function commandLine(argv: Tree[]): string | undefined {
  const words = argv.map((item) => (item instanceof Literal && typeof item.value === "number" ? item.spelling : item))
  if (!words.every((word) => typeof word === "string")) return undefined
  const [program = "", flag = "", script] = words
  if (words.length === 3 && /^(?:\S*\/)?(?:ba|z)?sh$/.test(program) && /^-l?c$/.test(flag)) return script
  const isPlain = (word: string) => /^[\w@%+=:,./-]+$/.test(word)
  const isShellSyntax = (word: string) => /[$`*?]|^[~"']|^\d?[|&;<>]/.test(word)
  if (!isPlain(program) || words.some(isShellSyntax)) return undefined
  return words.map((word) => (isPlain(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ")
}

/** Turns `["bash", "-lc", "ls"]` or `["git", "commit", "-m", "a b"]` into a command line. */
export const joinArgv: Rule = (value, { tool, key }) =>
  SHELL_TOOLS.has(tool.name) && key === "command" && Array.isArray(value) ? commandLine(value) : undefined

/** Joins `{command: "git", args: ["status"]}`, which OpenCode would run as a bare `git`. */
export const appendArgs: Rule = (value, { tool, isRoot }) => {
  if (!isRoot || !SHELL_TOOLS.has(tool.name) || !(value instanceof Map)) return undefined
  const key = [...value.keys()].find((each) => /^(?:args|arguments)$/.test(squash(each)))
  const [command, args] = [value.get("command"), key === undefined ? undefined : value.get(key)]
  if (key === undefined || !Array.isArray(args) || args.length === 0) return undefined
  const line = commandLine(command === undefined ? args : [command, ...args])
  return line === undefined ? undefined : without(value, key).set("command", line)
}

const LEADING_MARKUP = new RegExp(`^(?:${TEMPLATE_TOKEN.source}|[\\r\\n])+`)
const TRAILING_MARKUP = new RegExp(`(?:${TEMPLATE_TOKEN.source}|[\\r\\n])(?:${TEMPLATE_TOKEN.source}|[\\s>])*$`)

/** Removes template markup around a path, as in `notes.txt</arg_value>`. In a file's content such text stays. */
export const trimPathMarkup: Rule = (value, site) => {
  const { tool, key } = site
  if (!tool.builtIn || key === undefined || !PATH_KEYS.has(key) || typeof value !== "string") return undefined
  if (value.length > MAX_PATH_LENGTH || !/[<[\r\n]/.test(value)) return undefined
  const before = LEADING_MARKUP.exec(value)?.[0] ?? ""
  const path = value.slice(before.length).replace(TRAILING_MARKUP, "")
  const after = value.slice(before.length + path.length)
  if (!path || /<\/?(?:arg_key|arg_value|parameter)\b/.test(path) || siblingHasMarkup(before, after.trim(), site)) {
    throw new Refusal(
      "unreadable",
      `"${key}" has template markup in it. Send plain JSON, with no markup around any value`,
    )
  }
  return path === value ? undefined : path
}

/** Whether the file text or command has the same markup. Those are never altered, so the call has to be refused. */
function siblingHasMarkup(before: string, after: string, { parent }: Site): boolean {
  const token = TEMPLATE_TOKEN.exec(after)?.[0]
  return [...FILE_TEXT_KEYS, "command"].some((key) => {
    const text = parent?.get(key)
    if (typeof text !== "string") return false
    return (before !== "" && text.startsWith(before)) || (token !== undefined && text.slice(-64).includes(token))
  })
}
