import { diffArrays } from "diff"

/** A stretch of two lists: the same in both, or items that gave way to others. Ends are exclusive. */
export interface Stretch {
  isSame: boolean
  oldStart: number
  oldEnd: number
  newStart: number
  newEnd: number
}

// The diff is quadratic in this. Past it, all that lies between the common ends is one change.
const MAX_EDIT_LENGTH = 1000

export const toLf = (text: string): string => (text.includes("\r") ? text.replaceAll("\r\n", "\n") : text)
// One character is found faster than two.
export const hasCrlf = (text: string): boolean => text.includes("\r") && text.includes("\r\n")
export const toCrlf = (text: string): string => text.replaceAll("\n", "\r\n")
export const isBlank = (text: string): boolean => !/\S/.test(text)
export const indentOf = (line: string): string => line.slice(0, line.length - line.trimStart().length)
export const trailingSpaceOf = (line: string): string => line.slice(line.trimEnd().length)
export const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? []

/** The lines that hold something, trimmed. */
export function filledLines(text: string): string[] {
  return text.split("\n").flatMap((line) => line.trim() || [])
}

/** The start of the line that holds `offset`, or of the one that is `above` lines higher. It stops at the top. */
export function lineStart(text: string, offset: number, above = 0): number {
  let start = offset + 1
  for (let step = 0; step <= above; step++) start = start < 2 ? 0 : text.lastIndexOf("\n", start - 2) + 1
  return start
}

/** The offset of the line break after `offset`, or of the one that is `below` lines lower. It stops at the bottom. */
export function lineEnd(text: string, offset: number, below = 0): number {
  let end = offset - 1
  for (let step = 0; step <= below; step++) {
    end = text.indexOf("\n", end + 1)
    if (end < 0) return text.length
  }
  return end
}

/** The line number, from 1, of each offset. They must be in order. */
export function lineNumbers(text: string, offsets: number[]): number[] {
  let line = 1
  let next = text.indexOf("\n")
  return offsets.map((offset) => {
    for (; next >= 0 && next < offset; line++) next = text.indexOf("\n", next + 1)
    return line
  })
}

/** How many items two lists or strings share at their start, and then at their end. */
export function commonEnds(a: ArrayLike<string>, b: ArrayLike<string>): [head: number, tail: number] {
  const shorter = Math.min(a.length, b.length)
  let head = 0
  while (head < shorter && a[head] === b[head]) head++
  let tail = 0
  while (head + tail < shorter && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++
  return [head, tail]
}

export function compare(before: string[], after: string[]): Stretch[] {
  const [head, tail] = commonEnds(before, after)
  const removed = before.slice(head, before.length - tail)
  const added = after.slice(head, after.length - tail)
  const stretches: Stretch[] = []
  const extend = (isSame: boolean, oldCount: number, newCount: number) => {
    if (!oldCount && !newCount) return
    const last = stretches.at(-1)
    const { oldEnd: oldStart = 0, newEnd: newStart = 0 } = last ?? {}
    const ends = { oldEnd: oldStart + oldCount, newEnd: newStart + newCount }
    if (last?.isSame === isSame) Object.assign(last, ends)
    else stretches.push({ isSame, oldStart, newStart, ...ends })
  }

  extend(true, head, head)
  const parts = diffArrays(removed, added, { maxEditLength: MAX_EDIT_LENGTH })
  if (!parts) extend(false, removed.length, added.length)
  for (const part of parts ?? []) {
    extend(!part.added && !part.removed, part.added ? 0 : part.count, part.removed ? 0 : part.count)
  }
  extend(true, tail, tail)
  return stretches
}

/** The share of their words that two texts have in common, from 0 to 1. */
export function similarity(a: string[], b: string[]): number {
  const left = new Map<string, number>()
  for (const word of a) left.set(word, (left.get(word) ?? 0) + 1)
  let shared = 0
  for (const word of b) {
    const count = left.get(word)
    if (!count) continue
    left.set(word, count - 1)
    shared++
  }
  return shared && (2 * shared) / (a.length + b.length)
}
