import { refusePlaceholder } from "../content/placeholders"
import { hasNumberedLine } from "../content/read-output"
import { lineNumbers, lineStart } from "../lines"
import type { Refused } from "../verdict"
import { carry } from "./carry"
import { applyExact, type Edit, type Outcome } from "./exact"
import { explainAmbiguous, explainMiss, explainUnclear } from "./explain"
import { findPlaces } from "./places"
import { readingsOf, type Reading } from "./readings"
import { Search } from "./search"

/** The edit of a file that does not hold `oldString` as it is. Both have LF. */
export function applyLoose(edit: Required<Edit>, before: string, name: string): Outcome | Refused {
  // A copy may end in a line break that the file's last line lacks.
  const padding = before.endsWith("\n") ? "" : "\n"
  const search = new Search(before + padding)
  const readings = readingsOf(edit.oldString, edit.newString, before)
  for (const reading of readings) {
    const result = applyReading(search, reading, edit.replaceAll, name)
    if (!result) continue
    if ("outcome" in result) return result
    return { ...result, after: () => (padding ? result.after().replace(/\n$/, "") : result.after()) }
  }
  return explainMiss(search, readings, edit.replaceAll, name)
}

function applyReading(
  search: Search,
  reading: Reading,
  replaceAll: boolean,
  name: string,
): Outcome | Refused | undefined {
  const { text } = search
  const { oldString, newString, line } = reading
  // Once unescaped, the strings are an edit like any other, and an exact match wins.
  if (reading.kinds.length && line === undefined && !reading.isWholeLines && newString !== undefined) {
    const exact = applyExact({ oldString, newString, replaceAll }, { text, name, wasRead: false })
    if (exact) return "outcome" in exact ? exact : { ...exact, kinds: reading.kinds }
  }

  const found = findPlaces(search, oldString)
  let places = found.places.filter(({ startsLine, endsLine }) => !reading.isWholeLines || (startsLine && endsLine))
  if (line !== undefined) {
    // A number stands before a whole line, and tells equal lines apart.
    places = places.filter(({ start }) => start === lineStart(text, start) || oldString.includes("\n"))
    const numbers = lineNumbers(
      text,
      places.map(({ start }) => start),
    )
    const numbered = places.filter((_, index) => numbers[index] === line)
    if (numbered.length === 1 && !replaceAll) places = numbered
  }
  const [first] = places
  if (!first) return undefined
  const overlaps = places.some(({ start }, index) => start < (places[index - 1]?.end ?? 0))
  if (places.length > 1 && (!replaceAll || overlaps)) {
    return explainAmbiguous(
      text,
      places.map(({ start }) => start),
      name,
    )
  }
  const isNumbered = line === undefined && hasNumberedLine(newString ?? "") && ![oldString, text].some(hasNumberedLine)
  if (newString === undefined || found.isCut || isNumbered) return explainUnclear(text, first.start, first.end, name)

  const kinds = [...reading.kinds]
  let after = ""
  let copiedUntil = 0
  for (const place of places) {
    const carried = carry(text, place, oldString, newString)
    if (!carried) return explainUnclear(text, place.start, place.end, name)
    after += text.slice(copiedUntil, place.start) + carried.text
    copiedUntil = place.end
    kinds.push(...carried.kinds)
  }
  const outcome: Outcome = { after: () => after + text.slice(copiedUntil), kinds: kinds.length ? kinds : ["spacing"] }
  return refusePlaceholder(oldString, newString, name) ?? outcome
}
