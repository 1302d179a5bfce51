import { commonTextEnds, lineEnd, lineStart } from "../lines"
import { occurrences } from "./search"

export interface Replacement {
  oldString: string
  newString: string
}

/**
 * The edit of whole lines that turns `before` into `after`, with enough context to match only once.
 * `normalize` is what the edit tool may do to both texts before it compares them.
 */
export function exactEdit(before: string, after: string, normalize = (text: string) => text): Replacement {
  const [head, tail] = commonTextEnds(before, after)
  const searched = normalize(before)
  for (let context = 0; ; context = context * 2 || 1) {
    const start = lineStart(before, head, context)
    const end = lineEnd(before, before.length - tail, context)
    const oldString = before.slice(start, end)
    const isWhole = oldString.length === before.length
    const isUsable = /\S/.test(oldString) && !oldString.endsWith("\n")
    if (isWhole || (isUsable && occurrences(searched, normalize(oldString), 2).length === 1)) {
      return { oldString, newString: after.slice(start, after.length - (before.length - end)) }
    }
  }
}

/**
 * Like `exactEdit`, for a file with mixed line endings on 1.x. There the tool finds LF lines only with its matcher
 * for trimmed lines, which ignores a final line break.
 */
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
