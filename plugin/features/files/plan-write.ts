import type { TextFile } from "./edit/exact"
import { isMakefile, isSource } from "./file-types"
import { withEndingsOf } from "./line-endings"
import { filledLines, isBlank, toLf } from "./lines"
import type { Planned } from "./plan-edit"
import { partialReadNotice, stripFrame, stripNumbers } from "./read-output"
import type { RepairKind } from "./verdict"

const SHELL_SCRIPT = /\.(?:ba|z|k|da|fi)?sh$|^\.(?:(?:ba|z)shrc|(?:bash_|z)?profile|envrc)$/

/**
 * A write runs as it was sent, with two exceptions that both come from how read shows a file: the line numbers and
 * framing that read added are removed, and the CRLF that read hid is kept.
 */
export function planWrite(sent: string, file: TextFile, wasRead: boolean): Planned {
  const before = toLf(file.text)
  const bom = sent.startsWith("\uFEFF") ? "\uFEFF" : ""
  const plain = toLf(sent.slice(bom.length))
  if (plain === before) return { before, after: plain, kinds: [] }

  const after = wasRead ? withoutReadOutput(plain, { ...file, text: before }) : plain
  const kinds: RepairKind[] = after === plain ? [] : ["read-output"]
  // A model that sends CRLF has chosen its line endings, and a script with CRLF would not start.
  const mayKeepCrlf =
    before.length < file.text.length &&
    (kinds.length > 0 || !sent.includes("\r\n")) &&
    !(after.startsWith("#!") || SHELL_SCRIPT.test(file.name) || isMakefile(file.name))
  const content = mayKeepCrlf && (wasRead || sharesLine(before, after)) ? withEndingsOf(file.text, after) : after
  if (content !== after) kinds.push("line-endings")
  return { before, after, kinds, repairs: kinds.length ? { content: bom + content } : undefined }
}

function sharesLine(before: string, after: string): boolean {
  const known = new Set(filledLines(before))
  return filledLines(after).some((line) => known.has(line))
}

/** Strips read's output from a copy of the whole file. Anything less clear is left for the checks of the result. */
function withoutReadOutput(content: string, { name, text }: TextFile): string {
  if (partialReadNotice(content, text)) return content
  const body = stripFrame(content, text)
  const { text: bare, numbers } = stripNumbers(body)
  if (numbers[0] !== 1 || (body === content && !isSource(name))) return body

  const [lines, fileLines] = [bare.replace(/\n$/, "").split("\n"), text.trimEnd().split("\n")]
  const known = new Set(fileLines)
  const isCopy =
    lines.every((line, index) => numbers[index] === index + 1 || (!numbers[index] && isBlank(line))) &&
    lines.filter((line) => known.has(line)).length * 2 >= lines.length &&
    (body !== content || lines.length >= fileLines.length)
  // If nothing else changes, numbering the lines may be the purpose of the write.
  if (!isCopy || (body === content && bare.trimEnd() === text.trimEnd())) return body
  // read does not show whether the last line ends in a line break.
  return text.endsWith("\n") && !bare.endsWith("\n") ? `${bare}\n` : bare
}
