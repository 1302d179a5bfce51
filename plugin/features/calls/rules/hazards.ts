import { placeholder, quoteKey } from "../explain"
import { TEMPLATE_TOKEN } from "../json/tagged-arguments"
import { Refusal } from "../refusal"
import { strayKeys } from "./rule"
import { propertyOf, type Schema } from "../../../runtime/json-schema"
import { isSynonym, squash } from "./synonyms"
import { Literal, type Members, type Tree } from "../json/tree"

/** A key that OpenCode would ignore, and so do something other than what the model asked for. */
interface Hazard {
  tools: RegExp
  /** Matched against the squashed key. */
  key: RegExp
  applies(value: Tree, args: Members): boolean
  /** The rest of the refusal's sentence, after the key's name. */
  problem: string
}

const lowerCaseText = (value: Tree) =>
  value instanceof Literal
    ? String(value.value)
    : typeof value === "string"
      ? value.slice(0, 32).toLowerCase()
      : "other"
const isOff = (value: Tree) => /^(?:false|no|0)$/.test(lowerCaseText(value))
const isSet = (value: Tree) =>
  Array.isArray(value)
    ? value.length > 0
    : value instanceof Map
      ? value.size > 0
      : !/^(?:null|none|)$/.test(lowerCaseText(value))
const isOn = (value: Tree) => isSet(value) && !isOff(value)
const hasRelativePath = (args: Members) => {
  const path = args.get("filePath") ?? args.get("path")
  return typeof path === "string" && !/^(?:[/~]|[A-Za-z]:[\\/])/.test(path)
}

const WHOLE_FILE =
  "write always replaces the whole file. To add to a file or change a part of it, call edit with oldString and newString"

const HAZARDS: Hazard[] = [
  {
    tools: /^write$/,
    key: /^(?:is|should)?(?:append|prepend|insert)(?:mode|tofile)?$/,
    applies: isOn,
    problem: `is not supported: ${WHOLE_FILE}`,
  },
  {
    tools: /^write$/,
    key: /^(?:mode|writemode|flags?|operation|action|command)$/,
    applies: (value) =>
      /^(?:a[b+t]?|append|prepend|insert|edit|patch|strreplace|str_replace)$/.test(lowerCaseText(value)),
    problem: `cannot append or insert: ${WHOLE_FILE}`,
  },
  {
    tools: /^write$/,
    key: /^(?:old(?:string|str|text)|new(?:string|str)|search|find|edits|offset|position|(?:start|end|insert)?line|linenumber)$/,
    applies: isOn,
    problem: `belongs to an edit: ${WHOLE_FILE}`,
  },
  {
    tools: /^write$/,
    key: /^overwrite$/,
    applies: isOff,
    problem: "is not supported: write replaces a file that exists. Leave it out if that is intended",
  },
  {
    tools: /^write$/,
    key: /^encoding$/,
    applies: (value) => /^(?:base64|hex)$/.test(lowerCaseText(value)),
    problem: "is not supported. Send the content as plain text",
  },
  {
    tools: /^write$/,
    key: /^(?:contents|file(?:contents?|text)|newcontent)$/,
    applies: (value, args) => isSet(value) && args.get("content") === "",
    problem: 'has text while "content" is empty, which would empty the file. Put the text in "content"',
  },
  {
    tools: /^(?:write|edit)$/,
    key: /^(?:dir|directory|folder|cwd|workdir)$/,
    applies: (value, args) => isSet(value) && value !== "." && hasRelativePath(args),
    problem: "is not supported. Put the directory in the file's path",
  },
  {
    tools: /^edit$/,
    key: /^(?:edits|changes|replacements)$/,
    applies: (value) => Array.isArray(value) && value.length > 1,
    problem: "is not supported. Make one edit call for each change",
  },
  {
    tools: /^(?:write|edit|apply_patch|patch|bash|shell)$/,
    key: /^(?:dryrun|preview)$/,
    applies: isOn,
    problem: "is not supported: the call would really run. Leave it out if that is intended",
  },
  {
    tools: /^(?:bash|shell)$/,
    key: /^(?:args|env|stdin)$/,
    applies: isSet,
    problem: 'is not supported. Put the whole command line in "command"',
  },
]

/** Throws a `Refusal` for a call to one of OpenCode's tools that its schema allows but that must not run. */
export function checkHazards(tool: string, schema: Schema, args: Members, wasRepaired: boolean): void {
  for (const key of strayKeys(args, schema)) {
    const [word, value] = [squash(key), args.get(key) as Tree]
    const hazard = HAZARDS.find((each) => each.tools.test(tool) && each.key.test(word) && each.applies(value, args))
    if (hazard) throw new Refusal("unsafe", `${quoteKey(key)} ${hazard.problem}`)
    if (TEMPLATE_TOKEN.test(key)) {
      throw new Refusal("unreadable", `the key ${quoteKey(key)} has template markup in it. Send plain JSON`)
    }
    if (tool === "edit" && !args.has("oldString") && (word === "content" || isSynonym(key, "content"))) {
      throw new Refusal(
        "unsafe",
        `${quoteKey(key)} belongs to write. edit needs oldString, the exact text to replace, and newString`,
      )
    }
  }
  // A small model may answer our own message by copying its example.
  const copied = schema.required?.find((key) => args.get(key) === placeholder(key))
  if (copied) throw new Refusal("unsafe", `"${copied}" still has the example's placeholder. Put the real value there`)
  const blankPath =
    tool === "write" || tool === "edit"
      ? ["filePath", "path"].find((key) => propertyOf(schema, key) && args.get(key) === "")
      : undefined
  if (blankPath) throw new Refusal("unsafe", `"${blankPath}" is empty. Name the file`)
  const [command, questions] = [args.get("command"), args.get("questions")]
  if (schema.required?.includes("command") && typeof command === "string" && command.trim() === "") {
    throw new Refusal("unsafe", '"command" is empty. Send the command to run')
  }
  if (tool === "question" && Array.isArray(questions) && questions.length === 0) {
    throw new Refusal("unsafe", '"questions" is empty. Ask at least one question')
  }
  // Some releases of OpenCode replace the whole file when oldString is empty.
  if (wasRepaired && tool === "edit" && args.get("oldString") === "") {
    throw new Refusal("unsafe", '"oldString" is empty. Give the exact text to replace, or call write for a new file')
  }
}
