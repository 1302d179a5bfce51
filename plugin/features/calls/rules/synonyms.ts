/**
 * Lower-cases a name and drops its punctuation, so that `file_path`, `File Path` and `"filePath":` all give `filepath`.
 */
export function squash(name: string): string {
  const lower = name.toLowerCase()
  return /^[a-z]*$/.test(lower) ? lower : lower.replace(/[^\p{L}\p{N}]/gu, "")
}

const FILE =
  "filepath path file filename pathname fullpath abspath absolutepath relativepath targetfile targetpath " +
  "filetoread filetoedit outputpath outputfile destination dest paths files filepaths"
const SEARCH = "query regex regexp search searchpattern regexpattern searchterm searchstring searchquery searchtext"
const DIRECTORY = "dir directory folder cwd dirpath directorypath targetdirectory workdir workingdirectory"
const AGENT = "agent agenttype agentname subagent subagenttype subagentname type"

/** For each real key, the keys that models send in its place. All are squashed. */
const SYNONYMS: Record<string, string> = {
  filepath: FILE,
  path: `${FILE} ${DIRECTORY} searchpath basepath root`,
  content: "contents filecontent filecontents filetext filedata newcontent codecontent textcontent text body data code",
  oldstring:
    "old oldstr oldtext oldcontent oldcode oldvalue search searchstring searchtext find findtext original originaltext",
  newstring:
    "new newstr newtext newcontent newcode newvalue replace replacestring replacetext replacewith replacement replacementtext",
  replaceall: "all global replaceglobal allowmultiple alloccurrences replacealloccurrences",
  command: "cmd cmdline commandline commands script shell bash shellcommand bashcommand argv code",
  workdir: `${DIRECTORY} workingdir currentdirectory execdir`,
  pattern: SEARCH,
  include: "glob globs includes includepattern filepattern fileglob globpattern filefilter",
  offset: "start startline linestart fromline firstline startlinenumber lineoffset line",
  limit: "maxlines numlines nlines linecount linelimit count maxresults headlimit",
  patchtext: "patch diff patchcontent content text",
  url: "uri link href address",
  query: "q search searchquery searchterm",
  todos: "todo todolist items tasks list plan",
  status: "state",
  subagenttype: AGENT,
  agent: AGENT,
  prompt: "instructions instruction message task",
  question: "text prompt",
  header: "title label",
  options: "choices answers",
  label: "text title name value",
  multiple: "multiselect allowmultiple",
  literal: "fixedstrings",
  background: "runinbackground isbackground",
}

/** Synonyms for one tool's key, which replace the general list for that key. */
const SYNONYMS_IN_TOOL: Record<string, string> = {
  "read.filepath": `${FILE} dir directory dirpath directorypath targetdirectory`,
  "write.path": FILE,
  "edit.path": FILE,
  "glob.pattern": `${SEARCH} glob globpattern filepattern patterns`,
  "todowrite.content": "task text title description todo name subject step",
  "skill.name": "skill skillname id skillid",
  "skill.id": "skill skillname name skillid",
  "task.command": "",
  "task.description": "title summary",
  "subagent.description": "title summary",
}

const toSets = (table: Record<string, string>) =>
  new Map(Object.entries(table).map(([key, words]) => [key, new Set(words.split(" ").filter(Boolean))]))
const general = toSets(SYNONYMS)
const inTool = toSets(SYNONYMS_IN_TOOL)

export function isSynonym(sent: string, key: string, tool = ""): boolean {
  const real = squash(key)
  return (inTool.get(`${tool}.${real}`) ?? general.get(real))?.has(squash(sent)) ?? false
}

/** Whether one letter was dropped, added or swapped. A changed letter does not count: `context` is not `content`. */
export function isTypo(sent: string, key: string): boolean {
  const [a, b] = [squash(sent), squash(key)]
  if (b.length < 4 || Math.abs(a.length - b.length) > 1) return false
  let at = 0
  while (at < a.length && a[at] === b[at]) at++
  if (a.length !== b.length) return a.slice(at + 1) === b.slice(at) || a.slice(at) === b.slice(at + 1)
  return a[at] === b[at + 1] && a[at + 1] === b[at] && a.slice(at + 2) === b.slice(at + 2)
}
