import type { Known } from "./baselines"
import type { LspError } from "./format"
import { Touch, type LineMap } from "./line-map"

export interface Matching {
  /** For each current error that was reported before, its entry in the baseline. */
  earlier: Map<LspError, Known>
  /** The list describes another version of the file than the one on disk, so it must not become the baseline. */
  isStale: boolean
}

type Key = (error: LspError) => string

// Some servers point to a related line in the message, and that line moves too.
const POSITION_IN_MESSAGE = /\bline \d+|:\d+:\d+/g

const messageOf: Key = ({ message }) => message.replace(POSITION_IN_MESSAGE, "")
const positionAndMessageOf: Key = (error) => `${error.line}:${error.column} ${messageOf(error)}`

/**
 * Pairs a file's errors with those of its baseline: the same message, on the line to which the edit moved it.
 * So an error counts as seen even if its own line was edited, and one more occurrence of a message is new.
 * `racing` says that another edit may have changed the file since the server looked at it.
 */
export function match(old: Known[], current: LspError[], lines: LineMap, racing: boolean): Matching {
  const earlier = new Map<LspError, Known>()
  const oldKey: Key = (error) => `${lines.anchorOfOld(error.line)} ${messageOf(error)}`
  const newKey: Key = (error) => `${lines.anchorOfNew(error.line)} ${messageOf(error)}`
  const withColumn = (key: Key) => (error: LspError) => `${error.column} ${key(error)}`
  const notInTheirColumn = pair(old, current, earlier, withColumn(oldKey), withColumn(newKey))
  const missing = pair(notInTheirColumn, current, earlier, oldKey, newKey)

  // These errors are gone from lines that did not change. Either an edit elsewhere fixed them, or the list is stale.
  const displaced = missing.filter(({ line }) => {
    const anchor = lines.anchorOfOld(line)
    return anchor !== undefined && lines.touchOf(anchor) !== Touch.written
  })
  if (!displaced.length) return { earlier, isStale: false }

  // An error on a line that was just written is never taken for an old one that moved.
  const candidates = current.filter(({ line }) => lines.touchOf(line) !== Touch.written)
  const certain = earlier.size
  const serverLags = pair(old, current, new Map(), positionAndMessageOf).length === 0
  if (serverLags) pair(old, candidates, earlier, positionAndMessageOf)
  else if (racing) pair(displaced, candidates, earlier, messageOf)
  return { earlier, isStale: earlier.size > certain }
}

/** The old errors that a list still holds, judged without the file's text. */
export function stillReported(old: Known[], current: LspError[]): Known[] {
  const fixed = new Set(pair(old, current, new Map(), messageOf).map(messageOf))
  if (!fixed.size) return old
  const present = new Set(current.map(positionAndMessageOf))
  return old.filter((error) => !fixed.has(messageOf(error)) || present.has(positionAndMessageOf(error)))
}

/** Adds to `pairs` the errors whose keys agree, in order, and returns the old ones that are left over. */
function pair(old: Known[], current: LspError[], pairs: Map<LspError, Known>, oldKey: Key, newKey = oldKey): Known[] {
  if (!old.length) return old
  const waiting = new Map<string, LspError[]>()
  for (const error of current.toReversed()) {
    if (pairs.has(error)) continue
    const key = newKey(error)
    const same = waiting.get(key)
    if (same) same.push(error)
    else waiting.set(key, [error])
  }
  return old.filter((known) => {
    const error = waiting.get(oldKey(known))?.pop()
    if (error) pairs.set(error, known)
    return !error
  })
}
