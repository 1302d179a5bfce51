import { parseAllDocuments } from "yaml"
import { positionsIn, type Parser } from "../parser"
import { withoutPlaceholders } from "../templates"

/** A value in quotes or brackets, where it starts after a key or a dash. */
const OPENING = /^ *(?:- +)*(?:[^\s#][^\n]{0,200}?: +)?(["'[{])/
const TOKEN = /"(?:[^"\\]|\\[^])*"|'(?:[^']|'')*'|[[\]{}]/g

/** Rules of the standard that libyaml, and so most programs, do not enforce. */
const TOLERATED = /^(Comments must be separated|Could not resolve tag)/

export const yaml: Parser = {
  parse(text) {
    // The failsafe schema leaves values alone, so a program's own tags, such as `!Ref`, are no errors.
    const options = { schema: "failsafe", uniqueKeys: false, prettyErrors: false, logLevel: "silent" } as const
    const errors = parseAllDocuments(text, options).flatMap((document) => document.errors)
    // Errors after the first mostly follow from it.
    const [first] = errors.filter(({ message }) => !TOLERATED.test(message)).sort((a, b) => a.pos[0] - b.pos[0])
    return first ? [{ ...positionsIn(text)(first.pos[0]), message: first.message }] : []
  },
  respell: (text, { line }) => [withValueIndented(text, line), withoutPlaceholders(text)],
}

/** libyaml lets a value in quotes or brackets go on at any indentation. This indents the one that is open at a line. */
function withValueIndented(text: string, line: number): string {
  const lines = text.split("\n")
  const index = lines.findLastIndex((each, at) => at < line && OPENING.test(each) && !closesOnItsLine(each))
  if (index < 0) return text
  const column = OPENING.exec(lines[index]!)![0].length
  const start = lines.slice(0, index).join("\n").length + Math.sign(index) + column - 1
  const end = endOfValue(text, start) ?? start
  return text.slice(0, start) + text.slice(start, end).replaceAll("\n", `\n${" ".repeat(column)}`) + text.slice(end)
}

function closesOnItsLine(line: string): boolean {
  return endOfValue(line, OPENING.exec(line)![0].length - 1) !== undefined
}

function endOfValue(text: string, start: number): number | undefined {
  let depth = 0
  for (const { 0: token, index } of text.slice(start).matchAll(TOKEN)) {
    if (depth === 0 && index > 0) break
    depth += /^[[{]/.test(token) ? 1 : /^[\]}]/.test(token) ? -1 : 0
    if (depth === 0) return start + index + token.length
  }
  return undefined
}
