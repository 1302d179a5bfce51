import { indentOf, isBlank, lineEnd, lineStart, trailingSpaceOf } from "../lines"
import { isRare, type Search } from "./search"
import { fold, tokensOf } from "./tokens"

/** Text of the file that differs from the model's copy only in white space and look-alike punctuation. */
export interface Place {
  start: number
  end: number
  /** The file's text for each line of the copy. */
  lines: string[]
  /** The first line is matched from its start, and the last to its end. */
  startsLine: boolean
  endsLine: boolean
}

export interface Places {
  places: Place[]
  /** The search gave up, so there may be more. */
  isCut: boolean
}

interface Wanted {
  text: string
  key: string
}

const MAX_LINE_LENGTH = 20_000
const QUOTED = /"[^"]*"|(?<!\w)'[^']*'/g
// Marks the borders of tokens, so that part of a word never matches.
const BORDER = "\0"

export function findPlaces(search: Search, copy: string): Places {
  const { text } = search
  const keys = new Map<string, string>()
  const keyOf = (line: string) => {
    const key = keys.get(line) ?? ["", ...tokensOf(line.trim()).map(fold), ""].join(BORDER)
    keys.set(line, key)
    return key
  }
  const copied = copy.split("\n")
  const [lead] = isBlank(copy) ? [] : search.leads(copied, (leads) => leads.some(isRare))
  if (!lead?.starts.length) return { places: [], isCut: false }
  const wanted = copied.map((line) => ({ text: line, key: keyOf(line) }))

  let { isCut } = lead
  const placesAt = (top: number): Place[] => {
    const spans: [number, number][][] = []
    let start = top
    for (const [index, line] of wanted.entries()) {
      if (start > text.length) return []
      const real = text.slice(start, lineEnd(text, start))
      if (real.length > MAX_LINE_LENGTH) isCut = true
      const edges = { isFirst: index === 0, isLast: index === wanted.length - 1 }
      const found = real.length > MAX_LINE_LENGTH ? [] : matchLine(real, keyOf(real), line, edges)
      if (!found.length) return []
      spans.push(found.map(([from, to]) => [start + from, start + to]))
      start += real.length + 1
    }
    const ends = spans.at(-1) ?? []
    return (spans[0] ?? []).map(([from], index) => placeOf(text, from, ends[index]?.[1] ?? from))
  }
  const tops = new Set(lead.starts.map((start) => lineStart(text, start, lead.line)))
  const places = [...tops].flatMap(placesAt).filter(({ lines }) => hasSameStrings(lines, copied))
  return { places, isCut }
}

function placeOf(text: string, start: number, end: number): Place {
  const lines = text.slice(start, end).split("\n")
  const startsLine = start === lineStart(text, start)
  return { start, end, lines, startsLine, endsLine: end === lineEnd(text, end) }
}

/** The spans of a real line that fit a line of the copy, which may begin and end in the middle of one. */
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

/** Between quotes, the number of spaces has a meaning. */
function hasSameStrings(lines: string[], copied: string[]): boolean {
  const lengths = (line = "") => line.match(QUOTED)?.map((quoted) => quoted.replace(/\S+/g, "x").length)
  return lines.every((line, index) => {
    const [real, copy] = [lengths(line), lengths(copied[index])]
    return !real || real.length !== copy?.length || real.join() === copy.join()
  })
}
