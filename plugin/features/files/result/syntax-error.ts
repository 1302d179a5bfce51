import { lineEnd, showLine } from "../lines"
import type { ParseError } from "../syntax/index"
import type { Finding } from "../verdict"

const LINES_AROUND = 3

/** Shows a new syntax error with the lines around it, as the change would have left them. */
export function wouldBreakSyntax(name: string, after: string, error: ParseError): Finding {
  const { line, column = 1 } = error
  const first = Math.max(1, line - LINES_AROUND)
  const lines = after
    .slice(0, lineEnd(after, 0, line + LINES_AROUND - 1))
    .trimEnd()
    .split("\n")
    .slice(first - 1)
  const shown = lines.map((text, index) => showLine(first + index, text, first + index === line ? column - 1 : 0))
  const evidence =
    `This change would give ${name} a syntax error ${positionOf(error)}. The file would have read:\n${shown.join("\n")}\n` +
    "The file still has its old text. Correct your new text, and send the whole change in one call."
  return { kind: "syntax", evidence }
}

export function syntaxNote(name: string, error: ParseError): string {
  return `${name} was written, but it has a syntax error ${positionOf(error)}`
}

function positionOf({ line, message }: ParseError): string {
  return `at line ${line}${message ? ` (${message})` : ""}`
}
