import fs from "node:fs"
import path from "node:path"
import { wordsOf } from "../../runtime/words"
import type { CodeBlock } from "./code-blocks"
import { isProgram, isScript, isShellLanguage, mayBeFile } from "./languages"
import { asksToCreate, nameIn } from "./named-files"
import { definitionsIn, outlineOf } from "./outline"
import type { Turn } from "./turn"

/** A block, and the file that it is for. */
export interface Assignment {
  block: CodeBlock
  name: string
  /** The block names the file itself. Otherwise the file follows from the prompt or from a sentence. */
  isLabelled: boolean
}

/** Forms that describe a change or a call, and are never a file's content. */
const NO_CONTENT = /^(?:@@ .*@@|--- \S.*\n\+\+\+ |<{5,} *SEARCH|\*\*\* Begin Patch|<tool_call>|\$ \w|>>> )/m
const WRITTEN_CALL = /^\s*\[?\s*\{\s*"(?:name|tool|function)"[^]*"(?:arguments|parameters|args|input)"\s*:/
const SHELL_WORDS =
  /^(?:sudo|echo|printf|cat|touch|tee|sed|rm|mv|cp|chmod|git|python3?|node|bash|sh)\s+[^=\s]|^\.\/|\bopen\(.*["']w/

/** Finds the file for each block that clearly has one. */
export function assignBlocks(blocks: CodeBlock[], turn: Turn): Assignment[] {
  const assignments = blocks.flatMap((block): Assignment[] => {
    const name = block.label === undefined ? impliedName(block, turn) : labelledName(block.label, turn)
    const assignment = name === undefined ? undefined : { block, name, isLabelled: block.label !== undefined }
    return assignment && canBeContent(assignment, turn) ? [assignment] : []
  })
  return assignments.filter((each) => turn.names.includes(each.name) || isMeantAsOther(each, assignments, turn))
}

function labelledName(label: string, turn: Turn): string | undefined {
  const { directory } = turn.workplace
  const name = nameIn(directory, label)
  if (name === undefined || name.split("/").includes(".git")) return undefined
  if (turn.names.includes(name) || fs.existsSync(path.join(directory, name))) return name
  const longer = turn.names.filter((each) => each.endsWith(`/${name}`))
  return longer.length > 1 ? undefined : (longer[0] ?? name)
}

/** The one file that the sentence above the block names, or else the one file that the turn is about. */
function impliedName({ introduction, language, code }: CodeBlock, turn: Turn): string | undefined {
  const inSentence = introduction.match(/[\p{L}\p{N}_./-]*\w\.[a-z]\w*(?![\w(])/giu) ?? []
  const mentioned = [...new Set(inSentence.map((given) => labelledName(given, turn)))]
  const candidates = mentioned.length > 0 ? mentioned : turn.names
  const [name] = candidates
  if (candidates.length !== 1 || name === undefined || !turn.names.includes(name)) return undefined

  const text = turn.views.get(name)?.text
  if (text?.trim()) return sharesContent(name, text, code) || sharesWords(text, code) ? name : undefined
  // There is no old text to compare with, so the language has to vouch for the block.
  return (isScript(name) ? code.startsWith("#!") : language !== "") ? name : undefined
}

function canBeContent({ block: { code, language }, name }: Assignment, turn: Turn): boolean {
  const text = turn.views.get(name)?.text ?? ""
  const isOwnForm = (form: RegExp) => !form.test(code) || form.test(text) || /\.(?:md|rst|diff|patch)$/.test(name)
  const firstLine = code.split("\n").find((line) => /^[^#/\s]|^\.\//.test(line)) ?? ""
  const actsOnFile = SHELL_WORDS.test(firstLine) && firstLine.includes(path.basename(name)) && !code.startsWith("#!")
  const isShellForOther = isShellLanguage(language) && !isScript(name) && !code.startsWith("#!")
  const isCommand = (actsOnFile && !text.includes(firstLine)) || isShellForOther
  const fitsFile = mayBeFile(language, name) || (code.startsWith("#!") && !path.extname(name))
  return code.trim() !== "" && fitsFile && !isCommand && isOwnForm(NO_CONTENT) && isOwnForm(WRITTEN_CALL)
}

/** Small models invent names, and repeat what they were shown. Neither is a reason to touch another file. */
function isMeantAsOther({ block, name }: Assignment, all: Assignment[], turn: Turn): boolean {
  const isAnswered = (each: string) => all.some((other) => other.name === each)
  const views = [...turn.views]
  const isMisnamed = views.some(([each, { text }]) => !isAnswered(each) && sharesDefinition(each, text, block.code))
  const isEcho = views.some(([each, { text }]) => !isAnswered(each) && text.includes(block.code.trim()))
  if (isMisnamed || isEcho || turn.mayHaveActed) return false
  if (fs.existsSync(path.join(turn.workplace.directory, name))) return true
  return asksToCreate(turn.prompt) && turn.named.every((file) => file.exists || isAnswered(file.name))
}

function sharesDefinition(name: string, text: string, code: string): boolean {
  const namesIn = (source: string) => definitionsIn(outlineOf(source).units).map(([, unit]) => unit.name)
  const known = new Set(isProgram(name) ? namesIn(text) : [])
  return known.size > 0 && namesIn(code).some((each) => known.has(each))
}

/** Whether a block has a definition or a line in common with a file. */
export function sharesContent(name: string, text: string, code: string): boolean {
  const lines = new Set(text.split("\n").map((line) => line.trim()))
  return (
    sharesDefinition(name, text, code) || code.split("\n").some((line) => /\w/.test(line) && lines.has(line.trim()))
  )
}

function sharesWords(text: string, code: string): boolean {
  const [had, has] = [new Set(wordsOf(text)), new Set(wordsOf(code))]
  return [...had].filter((word) => has.has(word)).length * 2 >= had.size
}
