/** A macro can stand for anything, and its definition is in a header that we do not have. */
import type { Change } from "../../protocol"
import { blank, type Problem } from "../parser"
import { withoutDirectives } from "./preprocessor"

/** How many lines of code around a problem may hold its cause. */
const LINES_BEFORE = 2
const LINES_AFTER = 2
const LINES_OF_A_BLOCK = 8
const MAX_ARGUMENTS_LENGTH = 2000

const MACRO_NAME = /^(_?[A-Z][A-Z\d]*_\w*|[A-Z][A-Z\d]+|[A-Z]\w*_[A-Z\d]+|__\w+|_[A-Z]\w+)$/
const NOT_CODE = /\/\/.*|\/\*[^]*?(?:\*\/|$(?![^]))|"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\.){1,4}'|^[ \t]*#(?:\\\n|.)*/gm

/** Places where a name can only be a macro that qualifies a declaration, as in `API int f()` or `class API A`. */
const QUALIFIER = new RegExp(
  [
    /\b(?=[^\W_]*_)\w+ (?=((?=[^\W_]*_)\w+ )?(void|char|short|int|long|float|double|signed|unsigned|bool|auto|struct|static|inline)\b)/,
    /\b[A-Z][A-Z\d]*_[A-Z\d_]+ (?=(const )?(?!const\b)[a-zA-Z_][\w:]*(<[^\n;]{0,80}>)?[ *&]+[a-zA-Z_~])/,
    /\b(class|struct) [A-Z][A-Z\d]*_[A-Z\d_]+ (?=\w+\s*[:{])/,
    /^_?[A-Z][A-Z\d]*_[A-Z\d_]+$/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gm",
)

/** These are so common that a header may have an error on every other line until they are gone. */
export function withoutQualifiers(text: string): string {
  return text.replace(QUALIFIER, (found) => (/^(class|struct) /.exec(found)?.[0] ?? "").padEnd(found.length))
}

type Span = [start: number, end: number]

/** Spellings of the text that each leave out something near the problem which may be, or belong to, a macro. */
export function* withoutMacros(text: string, problem: Problem, { before = "" }: Change): Iterable<string> {
  const code = text.replace(NOT_CODE, blank)
  const { at, span } = surroundingsOf(problem, code)
  const blanked = (...spans: Span[]) =>
    spans.reduce((each, [start, end]) => each.slice(0, start) + blank(each.slice(start, end)) + each.slice(end), text)

  // What is in balanced parentheses may be a macro's arguments, such as types or operators.
  const call = /^\w+ ?\(/.exec(code.slice(at, at + 80))?.[0] ?? "("
  for (const open of openParentheses(code, at + call.length - 1)) {
    if (/\b(if|while|switch) ?$/.test(code.slice(Math.max(0, open - 8), open))) continue
    const end = endOfParentheses(code, open)
    if (end && end > open + 2 && text[open + 1] !== "\n")
      yield `${text.slice(0, open + 1)}x${blanked([open, end - 1]).slice(open + 2)}`
    else if (end) yield blanked([open + 1, end - 1])
  }

  const macros = macrosIn(span, code, text)
    // A line that had its semicolon until now has lost it.
    .filter(({ start, end }) => code[end] !== "\n" || !before.includes(`${text.slice(start, end)};`))
    .sort((a, b) => Math.abs(a.start - at) - Math.abs(b.start - at))
  for (const { start, nameEnd, end, isNeeded } of macros) {
    if (!isNeeded) yield blanked([start, end])
    if (end > nameEnd) yield blanked([nameEnd, end])
  }
  const all = macros.filter(({ isNeeded }) => !isNeeded).map(({ start, end }): Span => [start, end])
  if (all.length > 1) yield blanked(...all)
}

function surroundingsOf({ line, column = 1, endLine = line }: Problem, code: string): { at: number; span: Span } {
  let offset = 0
  const lines = code.split("\n").map((text, index) => {
    const start = offset
    offset += text.length + 1
    return { number: index + 1, start, end: offset, hasCode: /\S/.test(text) }
  })
  const at = (lines[line - 1]?.start ?? code.length) + column - 1
  const last = Math.min(endLine, line + LINES_AFTER)
  const above = lines.filter(({ number, hasCode }) => hasCode && number < line).slice(-LINES_BEFORE)
  const below = lines.filter(({ number, hasCode }) => hasCode && number > last).slice(0, LINES_AFTER)
  return { at, span: [above[0]?.start ?? 0, below.at(-1)?.end ?? code.length] }
}

/** The names in a span that may be macros. `end` is after their arguments, if they have any. */
function macrosIn([from, to]: Span, code: string, text: string) {
  const defined = new Set([...text.matchAll(/#[ \t]*define[ \t]+(\w+)/g)].map(([, name]) => name))
  return [...code.slice(from, to).matchAll(/\b[a-z_]\w*/gi)].flatMap(({ 0: name, index }) => {
    const start = from + index
    const nameEnd = start + name.length
    const [previous, next] = [text.slice(Math.max(0, start - 80), start), code.slice(nameEnd, nameEnd + 80)]
    const isMacro = MACRO_NAME.test(name) || defined.has(name)
    if (!isMacro) return []
    const end = endOfParentheses(code, nameEnd + /^ */.exec(next)![0].length) ?? nameEnd
    // A value cannot be left out, unless it is one of several strings in a row.
    const isValue = /([=+\-/|^%?!.]|\breturn) *$/.test(previous) && !text.startsWith(' "', nameEnd)
    // Without a whole statement, its semicolon would make up for one that the line above has lost.
    const isStatement = code[end] === ";" && startsStatement(code.slice(Math.max(0, start - 400), start))
    return { start, nameEnd, end, isNeeded: isValue || isStatement }
  })
}

/** Whether what follows this code starts a line that is indented no deeper than the one above, as a continuation is. */
function startsStatement(code: string): boolean {
  const lines = code.split("\n")
  const indent = lines.pop()!
  const above = lines.findLast((line) => line.trim()) ?? ""
  return !indent.trim() && indent.length <= above.search(/\S/)
}

/** The parentheses that are open at an offset in one statement, from the inside out. */
function* openParentheses(code: string, offset: number): Iterable<number> {
  let depth = 0
  for (let index = offset; index >= Math.max(0, offset - MAX_ARGUMENTS_LENGTH) && code[index] !== ";"; index--) {
    if (code[index] === ")" && index < offset) depth++
    if (code[index] === "(" && depth-- === 0) {
      depth = 0
      yield index
    }
  }
}

/** Where the parentheses that open at an offset end, if all the brackets in them match and they hold no statement. */
function endOfParentheses(code: string, open: number): number | undefined {
  const length = code[open] === "(" ? lengthOfBrackets(code.slice(open, open + MAX_ARGUMENTS_LENGTH)) : undefined
  return length && !code.slice(open, open + length).includes(";") ? open + length : undefined
}

/** The length of the bracketed text at the start, unless a bracket in it does not match or a quote is left over. */
function lengthOfBrackets(code: string): number | undefined {
  const expected: string[] = []
  for (const { 0: token, index } of code.matchAll(/[()[\]{}"'`]|\\(?!\n)/g)) {
    const closer = { "(": ")", "[": "]", "{": "}" }[token]
    if (closer) expected.push(closer)
    else if (token !== expected.pop()) return undefined
    if (!expected.length) return index + 1
  }
  return undefined
}

/** Whether the parser gave up on a whole block, or misses a bracket, though all the brackets match. */
export function isLostTrack({ line, endLine = line, message = "" }: Problem, text: string): boolean {
  if (endLine - line < LINES_OF_A_BLOCK && !/^Expected "[)}\]]"/.test(message)) return false
  const code = `(${withoutDirectives(text).text.replace(NOT_CODE, blank)})`
  return lengthOfBrackets(code) === code.length
}
