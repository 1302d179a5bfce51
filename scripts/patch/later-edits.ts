import { compare } from "../../plugin/runtime/line-diff"
import type { Content } from "./checkout"

/** What toolmend did, or is about to do, to one file. */
export interface Change {
  file: string
  before: Content
  after: Content
}

/** Whether a change is still in its file. `original` is the file's content without the change. */
export type ChangeState =
  /** The file is as toolmend left it. */
  | { kind: "intact"; original: Content }
  /** The user has edited other lines. */
  | { kind: "edited"; original: Content }
  /** Nothing of the change is left, as after `git reset --hard` and perhaps a pull. */
  | { kind: "gone"; original: Content }
  /** The user has edited the same lines that toolmend wrote. */
  | { kind: "conflict"; original?: undefined }

interface Splice {
  start: number
  end: number
  lines: string[]
}

export function stateOfChange({ before, after }: Change, current: Content): ChangeState {
  if (current === after) return { kind: "intact", original: before }
  if (current === before || current === null) return { kind: "gone", original: current }
  if (before === null || after === null) return { kind: "conflict" }
  const original = merge(after, before, current)
  if (original !== undefined) return { kind: "edited", original }

  const newLines = after.split("\n").filter((line) => !before.includes(line.trim()))
  // The change is gone if none of its new lines is left. One that only moved lines is gone if it can be made again.
  const isGone = newLines.length
    ? newLines.every((line) => !current.includes(line.trim()))
    : merge(before, after, current) !== undefined
  return isGone ? { kind: "gone", original: current } : { kind: "conflict" }
}

/** Makes both sets of edits to `base`, or gives `undefined` if they touch the same lines. */
function merge(base: string, first: string, second: string): string | undefined {
  const lines = linesOf(base)
  const ours = splicesOf(lines, linesOf(first))
  const theirs = splicesOf(lines, linesOf(second))
  const collide = (a: Splice, b: Splice) =>
    (a.start < b.end && b.start < a.end) || (a.start === b.start && a.end === b.end)
  if (ours.some((a) => theirs.some((b) => collide(a, b)))) return undefined
  for (const splice of [...ours, ...theirs].sort((a, b) => b.start - a.start || b.end - a.end)) {
    lines.splice(splice.start, splice.end - splice.start, ...splice.lines)
  }
  return lines.join("")
}

function linesOf(text: string): string[] {
  return text.split(/(?<=\n)/)
}

function splicesOf(from: string[], to: string[]): Splice[] {
  return compare(from, to, Infinity)
    .filter(({ isSame }) => !isSame)
    .map(({ oldStart, oldEnd, newStart, newEnd }) => ({
      start: oldStart,
      end: oldEnd,
      lines: to.slice(newStart, newEnd),
    }))
}
