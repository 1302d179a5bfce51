import { commonEnds, compare } from "../../runtime/line-diff"
import { wordsOf } from "../../runtime/words"

/** How much the edit changed a line of the new text. Errors on lines with a lower value are shown first. */
export const Touch = { written: 0, rearranged: 1, untouched: 2 } as const
export type Touch = (typeof Touch)[keyof typeof Touch]

/** Where the lines of one text are in the next. */
export interface LineMap {
  /** The anchor of the new line that an old line became, or `undefined` if it was deleted. */
  anchorOfOld(line: number): number | undefined
  /** A new line's anchor is its own number, except that all lines of a rewrapped statement have the first one's. */
  anchorOfNew(line: number): number
  touchOf(line: number): Touch
  /** The words that the edit took out of the lines it changed. */
  lostWords(): Set<string>
}

/** The indexes of some old lines, and of the new lines that replaced them. */
interface Hunk {
  removed: number[]
  added: number[]
}

// The diff is quadratic in this. Past it, lines are paired by their text alone.
const MAX_EDIT_LENGTH = 500
const LINE_BREAK = /\r\n|\r|\n/
const FORMATTING = /[\s;,'"]+/g

const UNCHANGED: LineMap = {
  anchorOfOld: (line) => line,
  anchorOfNew: (line) => line,
  touchOf: () => Touch.untouched,
  lostWords: () => new Set(),
}

/** Follows lines that shifted, moved, were reformatted or were changed where they stand. */
export function mapLines(oldText: string | undefined, newText: string | undefined): LineMap {
  if (oldText === undefined || newText === undefined || oldText === newText) return UNCHANGED
  const oldLines = oldText.split(LINE_BREAK)
  const newLines = newText.split(LINE_BREAK)
  const before = oldLines.map((line) => line.replace(FORMATTING, ""))
  const after = newLines.map((line) => line.replace(FORMATTING, ""))
  const oldAnchors = Array.from<number | undefined>({ length: before.length })
  const newAnchors = after.map((_, line) => line)
  const touches = after.map((): Touch => Touch.written)

  const kept = commonLines(before, after)
  for (const [from, to] of kept) {
    oldAnchors[from] = to
    touches[to] = oldLines[from] === newLines[to] ? Touch.untouched : Touch.rearranged
  }
  const hunks = hunksBetween(kept, before.length, after.length)
  for (const [from, to] of movedLines(hunks, before, after)) {
    oldAnchors[from] = to
    touches[to] = Touch.rearranged
  }
  for (const hunk of hunks) {
    const removed = hunk.removed.filter((line) => oldAnchors[line] === undefined)
    const added = hunk.added.filter((line) => touches[line] === Touch.written)
    const [first] = added
    if (first !== undefined && pick(before, removed).join("") === pick(after, added).join("")) {
      for (const line of removed) oldAnchors[line] = first
      for (const line of added) [newAnchors[line], touches[line]] = [first, Touch.rearranged]
    } else if (removed.length === added.length) {
      for (const [index, line] of removed.entries()) oldAnchors[line] = added[index]
    }
  }

  const wordsIn = (lines: string[], side: keyof Hunk) =>
    hunks.flatMap((hunk) => pick(lines, hunk[side]).flatMap(wordsOf))
  return {
    anchorOfOld: (line) => (line < before.length ? oldAnchors[line] : line - before.length + after.length),
    anchorOfNew: (line) => newAnchors[line] ?? line,
    touchOf: (line) => touches[line] ?? Touch.untouched,
    lostWords() {
      const written = new Set(wordsIn(newLines, "added"))
      return new Set(wordsIn(oldLines, "removed").filter((word) => !written.has(word)))
    },
  }
}

function pick(lines: string[], indexes: number[]): string[] {
  return indexes.map((index) => lines[index] as string)
}

function range(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, index) => start + index)
}

/** Pairs of equal lines, in order. To keep the diff small, lines that only one side has are left out of it. */
function commonLines(before: string[], after: string[]): [number, number][] {
  const [head, tail] = commonEnds(before, after)
  const candidates = (lines: string[], others: string[]) => {
    const shared = new Set(others.slice(head, others.length - tail))
    return range(head, lines.length - tail).filter((line) => shared.has(lines[line] as string))
  }
  const from = candidates(before, after)
  const to = candidates(after, before)
  const pairs = range(0, head).map((line): [number, number] => [line, line])
  for (const { isSame, oldStart, oldEnd, newStart } of compare(pick(before, from), pick(after, to), MAX_EDIT_LENGTH)) {
    if (!isSame) continue
    for (const at of range(0, oldEnd - oldStart))
      pairs.push([from[oldStart + at] as number, to[newStart + at] as number])
  }
  for (let left = tail; left > 0; left--) pairs.push([before.length - left, after.length - left])
  return pairs
}

function hunksBetween(kept: [number, number][], oldLength: number, newLength: number): Hunk[] {
  const hunks: Hunk[] = []
  let [nextFrom, nextTo] = [0, 0]
  for (const [from, to] of [...kept, [oldLength, newLength] as const]) {
    if (from > nextFrom || to > nextTo) hunks.push({ removed: range(nextFrom, from), added: range(nextTo, to) })
    nextFrom = from + 1
    nextTo = to + 1
  }
  return hunks
}

/**
 * Pairs each removed line with an equal added line. If the removed line's hunk was rewritten, an equal line elsewhere
 * may be a coincidence, so it counts only if a neighbour moved with it.
 */
function movedLines(hunks: Hunk[], before: string[], after: string[]): [number, number][] {
  const sources = new Map<string | undefined, { line: number; hunk: Hunk }[]>()
  for (const hunk of hunks.toReversed()) {
    for (const line of hunk.removed.toReversed()) {
      const same = sources.get(before[line]) ?? []
      same.push({ line, hunk })
      sources.set(before[line], same)
    }
  }
  const rewritten = new Set(hunks.filter((hunk) => hunk.added.some((line) => after[line] && !sources.has(after[line]))))
  const moves: [number, number][] = []
  for (const hunk of hunks) {
    for (const line of hunk.added) {
      const source = after[line] ? sources.get(after[line])?.pop() : undefined
      if (!source) continue
      const withNeighbour = [-1, 1].some(
        (step) => after[line + step] && after[line + step] === before[source.line + step],
      )
      if (withNeighbour || source.hunk === hunk || !rewritten.has(source.hunk)) moves.push([source.line, line])
    }
  }
  return moves
}
