import { compare } from "../../../runtime/line-diff"
import { wordsOf } from "../../../runtime/words"
import { isBlank, similarity } from "../lines"

const MAX_COMPARISONS = 10_000
const MIN_SIMILARITY = 0.4

/** For each line of `next`, the index of the line of `copied` that it keeps, moves or rewrites. New lines have none. */
export function originsOf(copied: string[], next: string[]): (number | undefined)[] {
  const [before, after] = [copied.map((line) => line.trim()), next.map((line) => line.trim())]
  const indexes = new Map(before.map((line, index) => [line, index]))
  return compare(before, after).flatMap(({ isSame, oldStart, oldEnd, newStart, newEnd }) => {
    const [removed, added] = [before.slice(oldStart, oldEnd), after.slice(newStart, newEnd)]
    if (isSame) return added.map((_, index) => oldStart + index)
    const origins = added.map((line) => (line ? indexes.get(line) : undefined))
    if (removed.length === added.length) return origins.map((moved, index) => moved ?? oldStart + index)
    if (removed.length * added.length > MAX_COMPARISONS) return origins
    removed.forEach((line, index) => {
      const scores = added.map((other, at) =>
        origins[at] === undefined ? similarity(wordsOf(line), wordsOf(other)) : 0,
      )
      const best = Math.max(0, ...scores)
      if (best >= MIN_SIMILARITY) origins[scores.indexOf(best)] = oldStart + index
    })
    return origins
  })
}

/** A line that is not blank, and the blank lines directly above it. */
interface SpacedLine {
  gap: string[]
  line: string
}

function splitGaps(lines: string[]): { spaced: SpacedLine[]; end: string[] } {
  const spaced: SpacedLine[] = []
  let gap: string[] = []
  for (const line of lines) {
    if (isBlank(line)) gap.push(line)
    else {
      spaced.push({ gap, line })
      gap = []
    }
  }
  return { spaced, end: gap }
}

/** Gives both strings of an edit the blank lines of the file, except where the edit itself changes them. */
export function withBlankLinesOf(real: string[], copied: string[], next: string[]): [string[], string[]] {
  const [file, before, after] = [splitGaps(real), splitGaps(copied), splitGaps(next)]
  const textsOf = ({ spaced }: typeof file) => spaced.map(({ line }) => line)
  const origins = originsOf(textsOf(before), textsOf(after))
  before.spaced.forEach((copy, index) => {
    const realGap = file.spaced[index]?.gap ?? []
    if (index === 0 || realGap.length === copy.gap.length) return
    // The gap stays above its line. If the edit removes that line, it stays below the line before it.
    const [own, previous] = [origins.indexOf(index), origins.indexOf(index - 1)]
    const at = own >= 0 ? own : previous + 1
    const holder = at > 0 ? after.spaced[at] : undefined
    if (holder?.gap.length === copy.gap.length) holder.gap = realGap
    copy.gap = realGap
  })
  const join = ({ spaced, end }: typeof file) => [...spaced.flatMap(({ gap, line }) => [...gap, line]), ...end]
  return [join(before), join(after)]
}
