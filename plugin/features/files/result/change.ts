import { isSource } from "../file-types"
import { commonTextEnds, lineEnd, lineNumbers, lineStart } from "../lines"
import { isInside, quotedRanges, type Range } from "../quoting"

export interface AddedLine {
  text: string
  /** Its offset in the text after the change. */
  start: number
  /** The change does not merely keep or move it. */
  isNew: boolean
}

/** What a call does to one file, whichever tool it uses. The texts have LF, and `before` is empty for a new file. */
export class FileChange {
  /** The whole lines from the first difference to the last, before and after. */
  readonly removed: string[]
  readonly added: AddedLine[]
  private quoted: Range[] | undefined

  constructor(
    readonly name: string,
    readonly before: string,
    readonly after: string,
  ) {
    const [head, tail] = commonTextEnds(before, after)
    let start = lineStart(before, head)
    const isAtLineStart = (text: string) => text.length - tail === lineStart(text, text.length - tail)
    const linesOf = (text: string) => {
      const end = text.length - tail
      if (isAtLineStart(before) && isAtLineStart(after)) return text.slice(start, end).split("\n").slice(0, -1)
      return text ? text.slice(start, lineEnd(text, end)).split("\n") : []
    }
    this.removed = linesOf(before)
    const unmatched = new Map<string, number>()
    for (const line of this.removed) unmatched.set(line.trim(), (unmatched.get(line.trim()) ?? 0) + 1)
    this.added = linesOf(after).map((text) => {
      const count = unmatched.get(text.trim()) ?? 0
      if (count) unmatched.set(text.trim(), count - 1)
      const line = { text, start, isNew: !count }
      start += text.length + 1
      return line
    })
  }

  get newLines(): AddedLine[] {
    return this.added.filter(({ isNew }) => isNew)
  }

  /** The number of an added line, from 1. It takes a pass over the text, so it is worked out only when needed. */
  numberOf(line: AddedLine): number {
    return lineNumbers(this.after, [line.start])[0] ?? 1
  }

  /** Whether a span of the new text is inside a string, comment or code block, where it may be an example. */
  isQuoted(start: number, length = 1): boolean {
    this.quoted ??= quotedRanges(this.after, isSource(this.name) || this.after.startsWith("#!"))
    return isInside(this.quoted, [start, start + length])
  }
}
