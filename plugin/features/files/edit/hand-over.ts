import { commonEnds, lineEnd, lineStart } from "../lines"
import { occurrences } from "./search"

export interface Replacement {
  oldString: string
  newString: string
}

const BLOCK = 4096

/** As `commonEnds`, skipping the blocks that are equal. */
function commonEndsOfLong(a: string, b: string): [head: number, tail: number] {
  const shorter = Math.min(a.length, b.length)
  let [head, tail] = [0, 0]
  while (head + BLOCK <= shorter && a.slice(head, head + BLOCK) === b.slice(head, head + BLOCK)) head += BLOCK
  const lastBlock = (text: string) => text.slice(-tail - BLOCK, text.length - tail)
  while (head + tail + BLOCK <= shorter && lastBlock(a) === lastBlock(b)) tail += BLOCK
  const [moreHead, moreTail] = commonEnds(a.slice(head, a.length - tail), b.slice(head, b.length - tail))
  return [head + moreHead, tail + moreTail]
}

/**
 * The edit of whole lines that turns `before` into `after`, with enough context to match only once.
 * `normalize` is how the tool may see a text when it compares.
 */
export function exactEdit(before: string, after: string, normalize = (text: string) => text): Replacement {
  const [head, tail] = commonEndsOfLong(before, after)
  const searched = normalize(before)
  for (let context = 0; ; context = context * 2 || 1) {
    const start = lineStart(before, head, context)
    const end = lineEnd(before, before.length - tail, context)
    const oldString = before.slice(start, end)
    const isWhole = oldString.length === before.length
    const isFirm = /\S/.test(oldString) && !oldString.endsWith("\n")
    if (isWhole || (isFirm && occurrences(searched, normalize(oldString), 2).length === 1)) {
      return { oldString, newString: after.slice(start, after.length - (before.length - end)) }
    }
  }
}

/** The same for a tool that can find LF lines only by comparing them trimmed, and then ignores a last line break. */
export function trimmedEdit(before: string, after: string): Replacement | undefined {
  const trimLines = (text: string) =>
    text
      .split("\n")
      .map((line) => line.trim())
      .join("\n")
  let { oldString, newString } = exactEdit(before, after, trimLines)
  while (oldString.endsWith("\n") && newString.endsWith("\n")) {
    oldString = oldString.slice(0, -1)
    newString = newString.slice(0, -1)
  }
  const isUnique = occurrences(trimLines(before), trimLines(oldString), 2).length === 1
  return isUnique && !oldString.endsWith("\n") ? { oldString, newString } : undefined
}
