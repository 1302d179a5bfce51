import { indentOf, isBlank, lineEnd, lineStart, trailingSpaceOf } from "../lines"
import { isRare, type Search } from "./search"
import { fold, tokensOf } from "./tokens"

/** Text of the file that differs from `oldString` only in white space, blank lines and look-alike punctuation. */
export interface Match {
  start: number
  end: number
  /** The matched text, line by line. */
  lines: string[]
  /** The first line is matched from its start, and the last to its end. */
  startsLine: boolean
  endsLine: boolean
}

export interface Matches {
  matches: Match[]
  /** The search gave up, so there may be more. */
  isIncomplete: boolean
}

interface Wanted {
  text: string
  key: string
}

const MAX_LINE_LENGTH = 20_000
const QUOTED = /"[^"]*"|(?<!\w)'[^']*'/g
// Marks the borders of tokens, so that part of a word never matches.
const BORDER = "\0"

const isFilled = (line: string): boolean => !isBlank(line)

export function findMatches(search: Search, copy: string): Matches {
  const { text } = search
  const keys = new Map<string, string>()
  const keyOf = (line: string) => {
    const key = keys.get(line) ?? ["", ...tokensOf(line.trim()).map(fold), ""].join(BORDER)
    keys.set(line, key)
    return key
  }
  // Blank lines between other lines are skipped, both here and in the file.
  const all = copy.split("\n")
  const [first, last] = [all.findIndex(isFilled), all.findLastIndex(isFilled)]
  const copied = all.filter((line, index) => index < first || index > last || isFilled(line))
  const [lead] = isBlank(copy) ? [] : search.leads(copied, (leads) => leads.some(isRare))
  if (!lead?.starts.length) return { matches: [], isIncomplete: false }
  const wanted = copied.map((line) => ({ text: line, key: keyOf(line) }))

  let { isIncomplete } = lead
  const matchesAt = (top: number): Match[] => {
    const spans: [number, number][][] = []
    let start = top
    for (const [index, line] of wanted.entries()) {
      if (index > first && isFilled(line.text)) start = skipBlankLines(text, start)
      if (start > text.length) return []
      const real = text.slice(start, lineEnd(text, start))
      if (real.length > MAX_LINE_LENGTH) isIncomplete = true
      const edges = { isFirst: index === 0, isLast: index === wanted.length - 1 }
      const found = real.length > MAX_LINE_LENGTH ? [] : matchLine(real, keyOf(real), line, edges)
      if (!found.length) return []
      spans.push(found.map(([from, to]) => [start + from, start + to]))
      start += real.length + 1
    }
    const ends = spans.at(-1) ?? []
    return (spans[0] ?? []).map(([from], index) => matchOf(text, from, ends[index]?.[1] ?? from))
  }
  const tops = new Set(
    lead.starts.map((start) => lineStart(text, filledLineAbove(text, start, lead.line - first), first)),
  )
  const matches = [...tops].flatMap(matchesAt).filter(({ lines }) => hasSameStrings(lines, copied))
  const closer = matches.filter(({ lines }) => hasSameBlankLines(lines, all))
  return { matches: closer.length ? closer : matches, isIncomplete }
}

export function hasSameBlankLines(a: string[], b: string[]): boolean {
  return a.length === b.length && a.every((line, index) => isBlank(line) === isBlank(b[index] ?? ""))
}

function skipBlankLines(text: string, start: number): number {
  while (start < text.length && isBlank(text.slice(start, lineEnd(text, start)))) start = lineEnd(text, start) + 1
  return start
}

/** The start of the line that is `count` lines above the one at `start`, not counting blank lines. */
function filledLineAbove(text: string, start: number, count: number): number {
  while (count > 0 && start > 0) {
    start = lineStart(text, start, 1)
    if (isFilled(text.slice(start, lineEnd(text, start)))) count--
  }
  return start
}

function matchOf(text: string, start: number, end: number): Match {
  const lines = text.slice(start, end).split("\n")
  const startsLine = start === lineStart(text, start)
  return { start, end, lines, startsLine, endsLine: end === lineEnd(text, end) }
}

/** The spans of a line of the file that match a line of `oldString`. Its first and last line may match in part. */
function matchLine(
  real: string,
  key: string,
  wanted: Wanted,
  { isFirst, isLast }: { isFirst: boolean; isLast: boolean },
): [number, number][] {
  if (isBlank(wanted.text) && isFirst) return [[isBlank(real) ? 0 : real.length, real.length]]
  if (isBlank(wanted.text) && isLast) return [[0, 0]]
  if (key === wanted.key) return [[0, real.length]]
  if ((!isFirst && !isLast) || !key.includes(wanted.key)) return []

  const tokens = tokensOf(real.trim())
  const offsets = [indentOf(real).length]
  for (const token of tokens) offsets.push((offsets.at(-1) ?? 0) + token.length)
  const folded = tokens.map(fold)
  const pieces = wanted.key.split(BORDER).slice(1, -1)
  const [before, after] = [indentOf(wanted.text), trailingSpaceOf(wanted.text)]

  return tokens.flatMap((_, first): [number, number][] => {
    if (!pieces.every((piece, index) => folded[first + index] === piece)) return []
    const [from = 0, to = 0] = [offsets[first], offsets[first + pieces.length]]
    const isAtEnd = first + pieces.length === tokens.length
    // In the middle of a line, white space at the edge of the copy has to be there as it is.
    if (first > 0 && !(isFirst && real.endsWith(before, from))) return []
    if (!isAtEnd && !(isLast && real.startsWith(after, to))) return []
    return [[first > 0 ? from - before.length : 0, isAtEnd ? real.length : to + after.length]]
  })
}

/** Spaces inside a string literal are content, so their number must agree. */
function hasSameStrings(lines: string[], copied: string[]): boolean {
  const lengths = (line = "") => line.match(QUOTED)?.map((quoted) => quoted.replace(/\S+/g, "x").length)
  const copies = copied.filter(isFilled)
  return lines.filter(isFilled).every((line, index) => {
    const [real, copy] = [lengths(line), lengths(copies[index])]
    return !real || real.length !== copy?.length || real.join() === copy.join()
  })
}
