// Text that was meant for the chat, or copied from a tool's output, around the lines that the file should get.
import { wordsOf } from "../../../runtime/words"
import { extensionOf, hasBackslashSyntax, isProgram, isSettings, isSource, mayBeNumbered } from "../file-types"
import { indentOf, lineNumbers, similarity } from "../lines"
import { withoutStrings } from "../quoting"
import { hasNumberedLine, partialReadNotice, stripFrame, stripNumbers } from "../read-output"
import type { Finding } from "../verdict"
import type { FileChange } from "./change"

const FENCE = /^(?:```+|~~~+)([\w+#-]*)$/
/** Regular expressions and Windows paths, in which `\n` is the file's own text. */
const REGEX_OR_PATH = /(?<=[(=,:~] ?)\/(?:\\.|[^/\\]){1,200}\/|\b[A-Za-z]:\\(?!n(?:\s|\\t))\S*|\\\\/g
/** Commands that take `\n` without quotes. */
const TAKES_ESCAPES = /\b(?:printf|echo|sed|tr) /
/** `\n` where code breaks its lines: after a statement, or before an indentation. */
const LINE_BREAK = /[;{]\\n|\S\\n(?: {2}|\\t|\t)/

export function findFence(change: FileChange): Finding | undefined {
  const { name, before, after } = change
  const fence = change.newLines.find(({ text }) => FENCE.test(text.trim()))
  if (!fence || /^\s*(?:```|~~~)/.test(before.slice(0, 100))) return undefined
  const language = FENCE.exec(fence.text.trim())?.[1] ?? ""
  // A type of file that is not listed counts as source if the fence names it, or holds a script.
  const isNamed = language === extensionOf(name) && !/^(?:mdx?|markdown|te?xt|rst|)$/.test(language)
  const isScript = !name.includes(".") && after.startsWith("#!", fence.text.length + 1)
  if (!(isSource(name) || isNamed || isScript)) return undefined
  // Further in, a fence can be part of a block scalar, a here-document or a doc comment that is not recognised here.
  const filled = change.added.filter(({ text }) => text.trim())
  const isAtEdge = [filled[0], filled.at(-1)].some((line) => line && FENCE.test(line.text.trimEnd()))
  const isEmbedded = !isProgram(name) && before !== "" && /^\s*```/m.test(before)
  if (!isAtEdge || isEmbedded || change.isQuoted(fence.start + indentOf(fence.text).length)) return undefined
  const evidence = `The text has a Markdown fence around the code, which would break ${name}. Send only the file's own text.`
  return { kind: "fence", evidence }
}

export function findEscapedBreaks(change: FileChange): Finding | undefined {
  const evidence = "The text is one line, with \\n where its line breaks should be. Send real line breaks."
  return hasEscapedBreaks(change) ? { kind: "escapes", evidence } : undefined
}

function hasEscapedBreaks(change: FileChange): boolean {
  const { name, removed, after } = change
  const [line, another] = change.newLines.filter(({ text }) => text)
  if (!line?.text.includes("\\n") || another) return false
  const { text } = line
  const isWholeFile = text.length >= after.trimEnd().length
  const isOneString = isWholeFile && isProgram(name) && withoutStrings(text) === '""'
  const code = withoutStrings(isOneString ? text.slice(1, -1) : text).replace(REGEX_OR_PATH, "")
  const breaks = code.match(/(?<!\s)\\n/g)?.length ?? 0
  const wasLikeThis = removed.length === 1 && removed.some((each) => each.includes("\\n"))
  if (!breaks || wasLikeThis) return false

  const known = new Set(removed.map((each) => each.trim()))
  const pieces = text.split(/(?:\\r)?\\n(?:\\t)*/).map((piece) => piece.replaceAll('\\"', '"').trim())
  const copied = pieces.filter((piece) => piece.length > 3 && known.has(piece)).length
  const takesEscapes = !isProgram(name) && TAKES_ESCAPES.test(pieces[0] ?? "") && !after.endsWith("\\n")
  if (!isWholeFile) {
    const statement = code.replace(/(?:\/\/|\/\*|# |^\s*\* ).*/, "")
    if (!isSource(name) || isSettings(name) || takesEscapes || !statement.includes("\\n")) return false
    return (LINE_BREAK.test(statement) || (copied > 0 && isProgram(name))) && !change.isQuoted(line.start)
  }
  if (copied > 0 && removed.length > 1) return true
  // One setting may hold several lines, as a private key does.
  const isOneValue = (isSettings(name) || /^(?:export )?\w+=/.test(code)) && !/\\n[\w.-]+ ?=[^=\\]/.test(code)
  if (takesEscapes || (isOneValue && !isProgram(name))) return false
  if (!isSource(name)) return breaks >= 3 && /\S\\n\\n\S|\\n$/.test(code)
  return breaks >= 2 || (isProgram(name) && !hasBackslashSyntax(name) && !/[/#]/.test(code))
}

export function findReadOutput(change: FileChange, wasRead: boolean): Finding | undefined {
  const { name, before } = change
  const added = change.added.map(({ text }) => text).join("\n")
  const notice = before && partialReadNotice(added, before)
  if (notice) {
    const evidence =
      `"${notice}" is a notice from read, so this is a copy of part of ${name}, and the rest would be lost. ` +
      "Use edit for the lines that change."
    return { kind: "read-output", evidence }
  }
  const isFramed = (wasRead || isProgram(name)) && stripFrame(added, before) !== added
  if (!isFramed && !(hasNumberedLine(added) && hasReadNumbers(change, wasRead))) return undefined
  const evidence = `The text has read's line numbers or framing, which are not part of ${name}. Send it without.`
  return { kind: "read-output", evidence }
}

/** Keys such as `200:` are no line numbers. A number is one if the line at that position of the file reads the same. */
function hasReadNumbers(change: FileChange, wasRead: boolean): boolean {
  const { name, before, after, removed, newLines } = change
  if (mayBeNumbered(name) && !wasRead) return false
  const { text, numbers } = stripNumbers(newLines.map((line) => line.text).join("\n"))
  const bare = text.split("\n")
  // In prose and data, numbering the lines may be the purpose, though hardly the blank ones.
  const onlyNumbers = text.trim() === removed.join("\n").trim() && !/^\d+: ?$/m.test(after)
  if (mayBeNumbered(name) && onlyNumbers) return false
  if (!before) return numbers.length > 1 && numbers.every((number, at) => number === at + 1 || !newLines[at]?.text)

  const lines = before.split("\n")
  const positions = lineNumbers(
    after,
    newLines.map(({ start }) => start),
  )
  return newLines.some((line, index) => {
    const [number = 0, copy = ""] = [numbers[index], bare[index]?.trim()]
    const real = lines[number - 1]?.trim()
    if (!real || hasNumberedLine(real) !== hasNumberedLine(copy) || change.isQuoted(line.start)) return false
    const isRewrite =
      number === positions[index] && !mayBeNumbered(name) && similarity(wordsOf(real), wordsOf(copy)) > 0
    return real === copy || isRewrite
  })
}

/** Finds a diff where the new text belongs: an old line after a minus sign, directly followed by a line with a plus. */
export function findDiff(change: FileChange): Finding | undefined {
  const old = new Set(change.removed.map((line) => line.trim()))
  const isDiff = change.added.some(({ text, start }, index) => {
    const isPair = text.startsWith("-") && change.added[index + 1]?.text.startsWith("+")
    return isPair && /\w/.test(text) && old.has(text.slice(1).trim()) && !change.isQuoted(start)
  })
  const evidence =
    "The text is a diff, with - and + before its lines. Send the lines just as they should be in the file."
  return isDiff && isSource(change.name) ? { kind: "diff", evidence } : undefined
}
