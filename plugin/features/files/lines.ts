import { commonEnds } from "../../runtime/line-diff"

const BLOCK = 4096
const MAX_SHOWN_LENGTH = 240

export const toLf = (text: string): string => (text.includes("\r") ? text.replaceAll("\r\n", "\n") : text)
export const toCrlf = (text: string): string => text.replaceAll("\n", "\r\n")
export const isBlank = (text: string): boolean => !/\S/.test(text)
export const indentOf = (line: string): string => line.slice(0, line.length - line.trimStart().length)
export const trailingSpaceOf = (line: string): string => line.slice(line.trimEnd().length)

/** The lines that are not blank, trimmed. */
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

/** The line number, from 1, of each offset. The offsets must be in ascending order. */
export function lineNumbers(text: string, offsets: number[]): number[] {
  let line = 1
  let next = text.indexOf("\n")
  return offsets.map((offset) => {
    for (; next >= 0 && next < offset; line++) next = text.indexOf("\n", next + 1)
    return line
  })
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

/** How many characters two texts share at their start, and then at their end. Whole blocks are compared first, for speed. */
export function commonTextEnds(a: string, b: string): [head: number, tail: number] {
  const shorter = Math.min(a.length, b.length)
  let [head, tail] = [0, 0]
  while (head + BLOCK <= shorter && a.slice(head, head + BLOCK) === b.slice(head, head + BLOCK)) head += BLOCK
  const lastBlock = (text: string) => text.slice(-tail - BLOCK, text.length - tail)
  while (head + tail + BLOCK <= shorter && lastBlock(a) === lastBlock(b)) tail += BLOCK
  const [moreHead, moreTail] = commonEnds(a.slice(head, a.length - tail), b.slice(head, b.length - tail))
  return [head + moreHead, tail + moreTail]
}

/** A line with its number, for a message. Of a very long line, only the part around `column` is shown. */
export function showLine(number: number, line: string, column = 0): string {
  const from = line.length > MAX_SHOWN_LENGTH ? Math.max(0, column - MAX_SHOWN_LENGTH / 2) : 0
  return `${number}: ${from ? "…" : ""}${clip(line.slice(from))}`
}

export function clip(line: string): string {
  return line.length > MAX_SHOWN_LENGTH ? `${line.slice(0, MAX_SHOWN_LENGTH)}…` : line
}
