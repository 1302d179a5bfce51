import { bareCode, TAKES_ESCAPES, unescapeFile, withoutStrings } from "./content/escapes"
import { extensionOf, hasBackslashSyntax, isProgram, isSettings, isSource, mayBeNumbered } from "./content/file-types"
import { refusePlaceholder } from "./content/placeholders"
import { hasNumberedLine, partialReadNotice, stripFrame, stripNumbers } from "./content/read-output"
import { withEndingsOf } from "./line-endings"
import { filledLines, isBlank, toLf } from "./lines"
import { refused, UNCHANGED, type MendKind, type Refused, type Verdict } from "./verdict"

export interface TextFile {
  /** Without its folders. */
  name: string
  /** Without a BOM, which OpenCode keeps by itself. Empty if there is no such file yet. */
  text: string
  /** The model has been shown this file with line numbers. */
  wasRead: boolean
}

/** Gives the content without some wrapping, or as it came. The file's text has LF. */
type Unwrap = (content: string, file: TextFile) => string | Refused

const UNWRAPS: [MendKind, Unwrap][] = [
  ["escapes", unescapeOneLine],
  ["fence", removeFence],
  ["read-output", removeReadOutput],
]

/** A sentence, and then a fence that runs to the end. */
const CHAT_REPLY = /^\p{Lu}[^\n=(]* [^\n=(]*[:.]\n+```\w*\n[^]*\n```\s*$/u
const BY_SHELL = "To write exactly this on purpose, use the shell."

export function checkWrite(sent: string, file: TextFile): Verdict<{ content: string }> {
  const before = toLf(file.text)
  let content = toLf(sent)
  if (content.replace(/^\uFEFF/, "") === before) return UNCHANGED

  const kinds: MendKind[] = []
  for (const [kind, unwrap] of UNWRAPS) {
    const result = unwrap(content, { ...file, text: before })
    if (typeof result !== "string") return result
    if (result !== content) kinds.push(kind)
    content = result
  }
  const loss = isBlank(before) ? undefined : (refuseEmpty(content) ?? refusePlaceholder(before, content, file.name))
  if (loss) return loss

  // A model that sends CRLF has chosen its endings. One that sends LF has not seen the file's.
  if (before !== file.text && (kinds.length || !sent.includes("\r\n"))) {
    const ended = withEndingsOf(file.text, content)
    if (ended !== content) kinds.push("line-endings")
    content = ended
  }
  return kinds.length ? { outcome: "mended", kinds, content } : UNCHANGED
}

function refuseEmpty(content: string): Refused | undefined {
  if (!isBlank(content)) return undefined
  return refused(
    "empty",
    "Nothing was changed: content is empty, and would erase the file. Send the whole text. " +
      "To empty the file on purpose, edit it with all its text as oldString, or use the shell.",
  )
}

function unescapeOneLine(content: string, { name, text }: TextFile): string | Refused {
  const line = content.replace(/\n$/, "")
  if (line.includes("\n") || !line.includes("\\n")) return content
  const isQuoted = withoutStrings(line) === '""' && line.startsWith('"') && isProgram(name)
  const code = bareCode(isQuoted ? line.slice(1, -1) : line)
  const breaks = code.match(/(?<!\s)\\n/g)?.length ?? 0
  if (!breaks) return content

  const known = new Set(filledLines(text))
  const pieces = line.split(/(?:\\r)?\\n(?:\\t)*/).map((piece) => piece.replaceAll('\\"', '"').trim())
  const copied = pieces.filter((piece) => piece.length > 3 && known.has(piece))
  const isCopy = known.size > 1 && (copied.length >= 2 || text.startsWith(`${copied[0]}\n`))
  const endsEscaped = content.endsWith("\\n")
  // One setting may hold several lines, as a key does.
  const isOneValue = (isSettings(name) || /^(?:export )?\w+=/.test(code)) && !/\\n[\w.-]+ ?=[^=\\]/.test(code)
  const takesEscapes = !isProgram(name) && (isOneValue || (TAKES_ESCAPES.test(pieces[0] ?? "") && !endsEscaped))
  const mayBeSyntax = hasBackslashSyntax(name) && !endsEscaped
  const isBrokenCode = breaks >= 2 || (isProgram(name) && !mayBeSyntax && !/[/#]/.test(code))
  const isBrokenProse = breaks >= 3 && /\S\\n\\n\S|\\n$/.test(code)
  const wasLikeThis = known.size === 1 && text.includes("\\n")
  if (!isCopy && (wasLikeThis || takesEscapes || !(isSource(name) ? isBrokenCode : isBrokenProse))) return content

  const decoded = (isCopy || isProgram(name)) && !isQuoted ? unescapeFile(line) : undefined
  if (decoded !== undefined) return line === content || decoded.endsWith("\n") ? decoded : `${decoded}\n`
  return refused(
    "escapes",
    `Nothing was written: content is one line, with \\n where its line breaks should be. Send real line breaks. ${BY_SHELL}`,
  )
}

function removeFence(content: string, { name, text }: TextFile): string | Refused {
  const [opening, fence, language] = /^\s*(`{3,}|~{3,})(\w*)[^`\n]*\n/.exec(content) ?? []
  // A type that is not known here shows by a fence that names it. Prose may be one fence.
  const isNamed = language === extensionOf(name) && !/^(?:mdx?|markdown|te?xt|rst|)$/.test(language)
  const isScript = content.startsWith("#!", opening?.length) && !name.includes(".")
  if (!(isSource(name) || isScript || isNamed) || /^\s*(?:```|~~~)/.test(text)) return content
  const refusal = refused(
    "fence",
    `Nothing was written: content has a Markdown fence around the code, which would break ${name}. Send only the file's text. ${BY_SHELL}`,
  )
  const hasOnlyClosing = content.indexOf("```") === content.trimEnd().length - 3 && /\n```\s*$/.test(content)
  if (!opening || !fence) return hasOnlyClosing || CHAT_REPLY.test(content) ? refusal : content
  const lines = content.slice(opening.length).trimEnd().split("\n")
  const isClosed = lines.pop()?.trim() === fence
  // A bare fence further up closes the first block, unless another was opened: then this is prose with several blocks.
  const inner = lines.find((line) => line.startsWith(fence))
  return isClosed && inner?.trim() !== fence ? lines.map((line) => `${line}\n`).join("") : refusal
}

function removeReadOutput(content: string, file: TextFile): string | Refused {
  const { name, text, wasRead } = file
  const notice = text && partialReadNotice(content, text)
  if (notice) return refusePartialCopy(`"${notice}" is a notice from read`)
  const body = text || isSource(name) ? stripFrame(content, text) : content
  if (!hasNumberedLine(body)) return body

  const stripped = stripNumbers(body)
  const numbers = stripped.numbers.filter((number) => number !== undefined)
  const known = new Set(filledLines(text))
  const bareLines = stripped.text.split("\n")
  const copied = bareLines.filter((line, index) => stripped.numbers[index] && known.has(line.trim())).length
  const isMostlyNumbered = numbers.length * 2 > filledLines(body).length
  const isFramed = body !== content
  const isCode = !mayBeNumbered(name) && !hasNumberedLine(text)

  if (!isMostlyNumbered) {
    // Some lines were pasted from read, among others that the model wrote.
    const isPasted = wasRead && copied >= 2 && !hasNumberedLine(text) && isCode
    return isPasted ? refuseNumbers() : body
  }
  if (!isFramed && !isCode) {
    // Numbering the lines may be the very purpose, though hardly the blank ones.
    const onlyNumbers = stripped.text.trimEnd() === text.trimEnd() && !/^\d+: ?$/m.test(body)
    const isCopy = wasRead && copied * 2 >= numbers.length && !onlyNumbers
    if (!isCopy) return body
    if (!isSource(name)) return refuseNumbers()
  }
  if (text && numbers[0] !== 1 && stripped.numbers[0]) return refusePartialCopy(`content starts at line ${numbers[0]}`)
  const last = numbers.at(-1) ?? 0
  const endsEarly = !isFramed && Math.max(last, bareLines.length - 1) < text.trimEnd().split("\n").length
  if (endsEarly) return refusePartialCopy(`content ends at line ${last}`)
  // read does not show whether the last line ends.
  return text.endsWith("\n") ? stripped.text.replace(/(?<!\n)$/, "\n") : stripped.text
}

function refuseNumbers(): Refused {
  return refused(
    "read-output",
    `Nothing was written: the lines start with read's line numbers, which are not part of the file. Send them without. ${BY_SHELL}`,
  )
}

function refusePartialCopy(evidence: string): Refused {
  return refused(
    "read-output",
    `Nothing was written: ${evidence}, so this is a copy of part of the file, and the rest would be lost. ` +
      "Use edit for the lines that change. To keep only this part on purpose, send it without read's numbers and notices.",
  )
}
