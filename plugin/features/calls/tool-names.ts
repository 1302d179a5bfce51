import { TEMPLATE_TOKEN } from "./json/tagged-arguments"
import { squash } from "./rules/synonyms"
import type { Tool, Tools } from "./tools"
import { READ_ONLY_TOOLS } from "../../pipeline/built-in-tools"

/** Each row has OpenCode's names for one tool, and then other agents' names for it, as `squash` gives them. */
const FAMILIES = [
  [
    "read",
    "readfile fileread viewfile view openfile cat getfile getfilecontent readtextfile fsread printfile " +
      // `read` lists a directory too.
      "ls list listdir listdirectory listfiles",
  ],
  ["write", "writefile filewrite create createfile writetofile savefile createnewfile writetextfile fswrite"],
  [
    "edit",
    "editfile fileedit strreplace stringreplace searchreplace searchandreplace replace replaceinfile " +
      "replacestringinfile multiedit strreplaceeditor strreplacebasededittool texteditor fileeditor",
  ],
  [
    "bash shell",
    "sh run exec execute terminal cmd command runcommand runshell runbash runshellcommand runterminalcmd " +
      "runterminalcommand runinterminal executecommand executebash executeshell execcommand shellcommand shellexec " +
      "localshell bashcommand runcmd runbashcommand executeshellcommand terminalcommand",
  ],
  ["grep", "rg ripgrep grepsearch grepfiles searchfilecontent searchcontent searchtext searchcode searchinfiles"],
  ["glob", "globfiles globsearch globfilesearch find findfiles findfile findbyname filesearch"],
  ["todowrite", "todo todos writetodos writetodo updatetodos updatetodolist todoupdate settodos todolist updateplan"],
  ["task subagent", "agent spawnagent runsubagent newtask delegatetask"],
  ["apply_patch patch", ""],
  ["webfetch", "fetch fetchurl fetchwebpage readurl"],
  ["websearch", "searchweb"],
  ["question", "askquestion askuser askuserquestion askfollowupquestion"],
  ["skill", "useskill loadskill"],
].map(([own = "", others = ""]) => ({
  own: own.split(" "),
  all: new Set(`${own} ${others}`.trim().split(" ").map(squash)),
}))

const NAMESPACE =
  /^(?:functions?|tools?|tool_call|call|default_api|api|assistant|container|repo_browser|opencode|builtin|proxy|mcp)(?:[.:/=\s-]+|_+)/i
const ANY_NAMESPACE = /^.*(?:[.:/]|__)/
const SUFFIX = /(?:[:._-]\d+|[\s_.-]?(?:tool|function|json|commentary|analysis)|\(\))$/i
/** A name that identifies no tool: an empty one, a placeholder such as `unknown`, or the call's id. */
const PLACEHOLDER_NAME =
  /^(?:|unknown|undefined|null|none|tools?|functions?|toolcall|assistant|(?:call|toolu|chatcmpltool)\w*\d\w*)$/
const MAX_NAME_LENGTH = 256

/** The offered tool that a name stands for, if there is exactly one. */
export function findTool(name: string, tools: Tools): Tool | undefined {
  const exact = tools.get(name)
  if (exact || name.length > MAX_NAME_LENGTH) return exact
  const spellings = spellingsOf(name)
  const offered = [...tools.values()]
  for (const spelling of spellings) {
    const alike = offered.filter((tool) => squash(tool.name) === spelling)
    if (alike.length > 0) return only(alike)
  }
  const family = FAMILIES.find(({ all }) => spellings.some((spelling) => all.has(spelling)))
  // If the named tool of OpenCode's is not offered, the user may have denied it, so no other tool is tried.
  if (family) return only(offered.filter((tool) => family.own.includes(tool.name)))

  // MCP tools are offered as `server_tool`.
  const unprefixed = (tool: Tool) => squash(tool.name.slice(tool.name.indexOf("_") + 1))
  const fromServer = only(offered.filter((tool) => !tool.builtIn && spellings.includes(unprefixed(tool))))
  if (fromServer || !ANY_NAMESPACE.test(name)) return fromServer
  // An unknown namespace may mean another machine, so it is dropped only for a read-only tool.
  const local = findTool(name.replace(ANY_NAMESPACE, ""), tools)
  return local && READ_ONLY_TOOLS.has(local.name) ? local : undefined
}

export function isPlaceholderName(name: string): boolean {
  return name.length <= MAX_NAME_LENGTH && PLACEHOLDER_NAME.test(squash(withoutTemplate(name)))
}

function only(tools: Tool[]): Tool | undefined {
  return tools.length === 1 ? tools[0] : undefined
}

function withoutTemplate(name: string): string {
  const recipient = /\bto=([\w.-]+)/.exec(name)?.[1]
  return (recipient ?? name.split(TEMPLATE_TOKEN).find((part) => /\w/.test(part)) ?? "").replace(/^\W+|[^\w)]+$/g, "")
}

/** The name, and what is left of it as each namespace and suffix is removed, all squashed. */
function spellingsOf(name: string): string[] {
  const spellings = [withoutTemplate(name).replace(/^([A-Z]?[a-z]+)(?=[A-Z])/, "$1_")]
  for (const decoration of [NAMESPACE, SUFFIX]) {
    for (let last = spellings.at(-1) ?? ""; decoration.test(last); last = spellings.at(-1) ?? "") {
      spellings.push(last.replace(decoration, ""))
    }
  }
  const squashed = spellings.map(squash).filter(Boolean)
  const last = squashed.at(-1) ?? ""
  // A server that strips punctuation turns `functions.read:3` into `functionsread3`.
  const glued = /^functions(.+?)\d*$/.exec(last)?.[1]
  const repeated = /^(.+?)\1+$/.exec(last)?.[1]
  return [...squashed, glued, repeated].filter((spelling) => spelling !== undefined)
}
