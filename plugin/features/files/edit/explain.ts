import { compare } from "../../../runtime/line-diff"
import { wordsOf } from "../../../runtime/words"
import { clip, isBlank, lineEnd, lineNumbers, lineStart, showLine } from "../lines"
import { refused, type Refused } from "../verdict"
import { findNearest, type Nearest } from "./nearest"
import { findMatches } from "./matches"
import type { Interpretation } from "./interpretations"
import { occurrences, type Search } from "./search"

export const MAX_LISTED = 10
const MAX_SHOWN_LINES = 24
/** How many extra lines are compared above and below, in case `oldString` left some out. */
const SLACK = 3

const COPY_EXACTLY = "Send the edit again, with oldString copied exactly from these lines, without their numbers."
/** Small models set `replaceAll` by habit, and after a miss they shorten `oldString` until it fits other places too. */
const ONE_PLACE = "To change one place only, leave out replaceAll and include a line that occurs once."

/** Lists each match with the line before it, which is what tells them apart. */
export function explainAmbiguous(text: string, starts: number[], name: string): Refused {
  const listed = starts.slice(0, MAX_LISTED).map((start) => start + Number(text[start] === "\n"))
  const numbers = lineNumbers(text, listed)
  const excerpts = listed.map((start, index) => {
    const number = numbers[index] ?? 1
    const lines = text.slice(lineStart(text, start, 1), lineEnd(text, start)).split("\n")
    const column = start - lineStart(text, start)
    return lines.map((line, at) => showLine(number - lines.length + 1 + at, line, column)).join("\n")
  })
  const count = starts.length > MAX_LISTED ? `more than ${MAX_LISTED}` : starts.length
  return refused(
    "ambiguous",
    `Found multiple matches for oldString in ${name}, so nothing was changed. It fits ${count} places, ` +
      `at lines ${numbers.join(", ")}:\n${[...new Set(excerpts)].join("\n--\n")}\n` +
      "Add neighbouring lines to both strings until only one place fits, or set replaceAll to change them all.",
  )
}

/** For an edit whose position is clear, but whose replacement could be understood in two ways. */
export function explainUnclear(text: string, start: number, end: number, name: string): Refused {
  const [first = 1] = lineNumbers(text, [start])
  const lines = text.slice(lineStart(text, start), lineEnd(text, Math.max(start, end - 1))).split("\n")
  const shown = lines.slice(0, MAX_SHOWN_LINES).map((line, index) => showLine(first + index, line))
  return refused(
    "not-found",
    `Could not find oldString in ${name}, so nothing was changed. These lines come close, but their indentation, ` +
      `spacing, punctuation or escapes differ:\n${shown.join("\n")}\n${COPY_EXACTLY} Write newString in the same way.`,
  )
}

export function explainMiss(
  search: Search,
  interpretations: Interpretation[],
  replaceAll: boolean,
  name: string,
): Refused {
  const opening = `Could not find oldString in ${name}, so nothing was changed.`
  const [nearest] = interpretations
    .flatMap(({ oldString }) => findNearest(search, oldString) ?? [])
    .sort((a, b) => b.score - a.score)
  const retry = replaceAll ? `${COPY_EXACTLY} ${ONE_PLACE}` : COPY_EXACTLY
  const shown = nearest && `The nearest lines are:\n${describe(search.text, nearest)}\n`
  const applied = findApplied(search, interpretations, nearest)
  if (applied === undefined) {
    return refused(
      "not-found",
      `${opening} ${shown ? shown + retry : "Nothing in the file is like it. Check the path, or read the file."}`,
    )
  }
  const [line] = lineNumbers(search.text, [applied])
  const advice = `newString is already there, at line ${line}: if that is this change, do not repeat it.`
  return refused("already-applied", `${opening} ${advice}${shown ? ` ${shown}If it is another change: ${retry}` : ""}`)
}

/** Where the file already has `newString`. A short one counts only near the lines that resemble `oldString`. */
function findApplied(
  search: Search,
  interpretations: Interpretation[],
  nearest: Nearest | undefined,
): number | undefined {
  for (const { oldString, newString = "" } of interpretations) {
    if (!wordsOf(newString).length) continue
    const exact = occurrences(search.text, newString, MAX_LISTED)
    const starts = exact.length ? exact : findMatches(search, newString).matches.map(({ start }) => start)
    const near = starts.find((start) => nearest && start <= nearest.end && start + newString.length >= nearest.start)
    const found = near ?? (starts.length === 1 && newString.trim().length >= 8 ? starts[0] : undefined)
    if (found === undefined) continue
    // If the edit only removes text, newString is in the file either way. It was applied only if that text is gone.
    const removed = oldString.includes(newString) ? findNearest(search, oldString.replace(newString, "")) : undefined
    if (!removed || Math.abs(removed.start - found) > 2 * oldString.length) return found
  }
  return undefined
}

/** Shows the file's lines, and says how `oldString` differs from them. */
function describe(text: string, { start, end, copied }: Nearest): string {
  const top = lineStart(text, start, SLACK)
  const [first = 1] = lineNumbers(text, [top])
  const lines = text
    .slice(top, lineEnd(text, end, SLACK))
    .replace(/\n$/, "")
    .split("\n")
  const trimmed = (all: string[]) => all.map((line) => line.trim())
  // The extra item stops the diff from pairing the last line of oldString with a distant closing brace.
  const stretches = compare([...trimmed(lines), "\n"], trimmed(copied))

  const shown: number[] = []
  const wrong: number[] = []
  const invented: string[] = []
  const range = (from: number, to: number) => Array.from({ length: Math.max(0, to - from) }, (_, index) => from + index)
  if (!stretches.some(({ isSame, oldStart }) => isSame && !isBlank(lines[oldStart] ?? ""))) {
    const above = text.slice(top, start).split("\n").length - 1
    wrong.push(...range(above, Math.min(lines.length, above + copied.length)))
    // No line is right, so the model guessed. What it wants may be next to the similar lines, so show those too.
    shown.push(...lines.keys())
  } else {
    stretches.forEach(({ isSame, oldStart, oldEnd, newStart, newEnd }, index) => {
      // The extra lines above and below are not mistakes of oldString.
      const count = newEnd - newStart
      const from = index === 0 ? Math.max(oldStart, oldEnd - count) : oldStart
      const to = index === stretches.length - 1 ? Math.min(lines.length, oldStart + count) : oldEnd
      shown.push(...range(from, to))
      if (!isSame) wrong.push(...range(from, to))
      if (!isSame && from === to) invented.push(...copied.slice(newStart, newEnd))
    })
  }

  const isNearFault = (index: number) => wrong.slice(0, MAX_SHOWN_LINES).some((fault) => Math.abs(fault - index) <= 1)
  const chosen = shown.length > MAX_SHOWN_LINES && wrong.length ? shown.filter(isNearFault) : shown
  const excerpt = chosen.slice(0, MAX_SHOWN_LINES).map((index) => showLine(first + index, lines[index] ?? ""))
  const faults = wrong.slice(0, MAX_LISTED).map((index) => first + index)
  if (faults.length) excerpt.push(`oldString lacks or misquotes line ${faults.join(", ")}.`)
  if (invented.length) excerpt.push(`The file does not have this line there: ${clip(invented[0]?.trim() || "(blank)")}`)
  return excerpt.join("\n")
}
