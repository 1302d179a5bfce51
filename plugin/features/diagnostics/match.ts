import type { Known } from "./baselines"
import type { LspError } from "./format"
import { Touch, type LineMap } from "./line-map"

export interface Matching {
  /** The earlier self of each error that has one. */
  earlier: Map<LspError, Known>
  /** The list describes another version of the file than the one on disk, so it must not become the baseline. */
  outOfStep: boolean
}

type Key = (error: LspError) => string

// Some servers point to a related line in the message, and that line moves too.
const POSITION_IN_MESSAGE = /\bline \d+|:\d+:\d+/g

const messageOf: Key = ({ message }) => message.replace(POSITION_IN_MESSAGE, "")
const positionAndMessageOf: Key = (error) => `${error.line}:${error.column} ${messageOf(error)}`

/**
 * Pairs a file's errors with those of its baseline: the same message, in the place to which the edit took it.
 * So an error counts as seen even if its own line was edited, and one more occurrence of a message is new.
 * `racing` says that another edit may have changed the file since the server looked at it.
 */
export function match(old: Known[], current: LspError[], lines: LineMap, racing: boolean): Matching {
  const earlier = new Map<LspError, Known>()
  const oldKey: Key = (error) => `${lines.placeOfOld(error.line)} ${messageOf(error)}`
  const newKey: Key = (error) => `${lines.placeOfNew(error.line)} ${messageOf(error)}`
  const withColumn = (key: Key) => (error: LspError) => `${error.column} ${key(error)}`
  const notInTheirColumn = pair(old, current, earlier, withColumn(oldKey), withColumn(newKey))
  const missing = pair(notInTheirColumn, current, earlier, oldKey, newKey)

  // These left lines that nobody changed. Either they were fixed from afar, or the positions cannot be trusted.
  const strayed = missing.filter(({ line }) => {
    const place = lines.placeOfOld(line)
    return place !== undefined && lines.touchOf(place) !== Touch.written
  })
  if (!strayed.length) return { earlier, outOfStep: false }

  // An error on a line that was just written is never explained away.
  const suspects = current.filter(({ line }) => lines.touchOf(line) !== Touch.written)
  const certain = earlier.size
  const serverLags = pair(old, current, new Map(), positionAndMessageOf).length === 0
  if (serverLags) pair(old, suspects, earlier, positionAndMessageOf)
  else if (racing) pair(strayed, suspects, earlier, messageOf)
  return { earlier, outOfStep: earlier.size > certain }
}

/** The old errors that a list still holds, judged without the file's text. */
export function survivors(old: Known[], current: LspError[]): Known[] {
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
