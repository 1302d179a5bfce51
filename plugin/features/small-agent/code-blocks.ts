import { isKnownType } from "./languages"

export interface CodeBlock {
  /** In lower case, or empty. */
  language: string
  /** Every line ends in LF. */
  code: string
  fence: string
  isClosed: boolean
  /** A path that stands alone above the block, in its fence, or in a comment on its first line. */
  label: string | undefined
  /** The label is the code's first line. */
  isLabelInCode: boolean
  /** The last line of prose above the block. */
  introduction: string
}

const OPENING = /^( *)(`{3,}|~{3,})([^`]*)$/
const PATH = /^[\p{L}\p{N}_.@~/\\[\]()+:-]+(?: [\p{L}\p{N}_./\\()-]+){0,3}$/u
const LABEL_WORDS = /^(?:(?:new|updated|modified) )?(?:file(?: ?name)?|path):? +|^(?:updated|modified) +/i
const COMMENT = /^(?:#|\/\/|--|;|\/\*|<!--) *(.*?) *(?:\*\/|-->)?$/
const MAX_LABEL_LENGTH = 300

/** The fenced blocks of a reply, and the prose after the last of them. `names` are the files that the turn is about. */
export function readBlocks(reply: string, names: string[]): { blocks: CodeBlock[]; closingProse: string } {
  const lines = reply.split(/\r?\n/)
  const blocks: CodeBlock[] = []
  let prose: string[] = []
  for (let index = 0; index < lines.length; index++) {
    const [, indent = "", fence, info = ""] = OPENING.exec(lines[index] ?? "") ?? []
    if (!fence) {
      prose.push(lines[index] ?? "")
      continue
    }
    const end = closingLine(lines, index, fence, indent.length)
    const code = lines.slice(index + 1, end).map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line))
    const introduction = (prose.findLast((line) => line.trim())?.trim() ?? "").slice(-2 * MAX_LABEL_LENGTH)
    const [first = "", ...attributes] = info.trim().split(/[\s:]+/)
    const inFence = [first, ...attributes].map((word) => pathIn(word.replace(/^\w+=/, ""), names)).find(Boolean)
    const outside = inFence ?? pathIn(introduction, names)
    const firstLine = code[0]?.trim().slice(0, MAX_LABEL_LENGTH) ?? ""
    // Some models put the bare name inside the fence, as they were shown it above one.
    const inCode = names.includes(firstLine) ? firstLine : pathIn(COMMENT.exec(firstLine)?.[1] ?? "", names)
    blocks.push({
      language: first === inFence ? "" : first.toLowerCase(),
      code: code.map((line) => `${line}\n`).join(""),
      fence,
      isClosed: end < lines.length,
      label: outside ?? inCode,
      isLabelInCode: inCode !== undefined && inCode === (outside ?? inCode),
      introduction,
    })
    prose = []
    index = end
  }
  return { blocks, closingProse: prose.join("\n").trim() }
}

/** Models nest fences of one length in a Markdown file, so a fence that names a language opens an inner block. */
function closingLine(lines: string[], opening: number, fence: string, indent: number): number {
  let depth = 1
  for (let index = opening + 1; index < lines.length; index++) {
    const [, spaces = "", marks = "", info = ""] = OPENING.exec(lines[index] ?? "") ?? []
    if (!marks.startsWith(fence) || spaces.length > indent + 3) continue
    depth += info.trim() ? 1 : -1
    if (depth === 0) return index
  }
  return lines.length
}

/** The path that a line consists of, Markdown aside. */
function pathIn(line: string, names: string[]): string | undefined {
  if (line.length > MAX_LABEL_LENGTH) return undefined
  const bare = line.replace(/[`*"']/g, "").replace(/^(?:#+|-|\d+\.) +|:$/g, "")
  const name = bare.replace(LABEL_WORDS, "").replace(/^\.\//, "").trim()
  if (names.includes(name)) return name
  return PATH.test(name) && !name.includes(" ") && /\.\w+$|^[A-Z]\w+file$/.test(name) && isKnownType(name)
    ? name
    : undefined
}

/** A fence that nothing in the text can close. */
export function fenceFor(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  return "`".repeat(longest + 1)
}
