import { diffArrays } from "diff"

/** A range of the old list and a range of the new one, which are equal or replace each other. Ends are exclusive. */
export interface Stretch {
  isSame: boolean
  oldStart: number
  oldEnd: number
  newStart: number
  newEnd: number
}

/** How many items two lists or strings share at their start, and how many of the rest they share at their end. */
export function commonEnds(a: ArrayLike<string>, b: ArrayLike<string>): [head: number, tail: number] {
  const shorter = Math.min(a.length, b.length)
  let head = 0
  while (head < shorter && a[head] === b[head]) head++
  let tail = 0
  while (head + tail < shorter && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++
  return [head, tail]
}

/**
 * Splits two lists of lines or tokens into stretches that are equal and changed in turn.
 * The time is quadratic in the number of changed items, so past `maxEditLength` of them, everything between the common
 * ends is reported as one change.
 */
export function compare(before: string[], after: string[], maxEditLength = 1000): Stretch[] {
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
  const parts = diffArrays(removed, added, { maxEditLength })
  if (!parts) extend(false, removed.length, added.length)
  for (const part of parts ?? []) {
    extend(!part.added && !part.removed, part.added ? 0 : part.count, part.removed ? 0 : part.count)
  }
  extend(true, tail, tail)
  return stretches
}
