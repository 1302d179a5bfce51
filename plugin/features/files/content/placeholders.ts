import { isBlank, similarity, wordsOf } from "../lines"
import { refused, type Refused } from "../verdict"
import { COMMENT_OR_STRING } from "./escapes"
import { isSource } from "./file-types"
import { isComment, placeholderIn, type Placeholder } from "./placeholder-words"

const FENCED = /^ *(```|~~~)[^]*?^ *\1/gm
const MAX_COMPARISONS = 10_000
/** Each takes a pass over the lines. */
const MAX_PLACEHOLDERS = 30

/** Inside a fence or a string of several lines, a placeholder is an example. Such lines are emptied. */
function withoutQuotedLines(text: string, name: string): string {
  const empty = (found: string) => (found.includes("\n") ? found.replace(/[^\n]+/g, "") : found)
  return text.replace(isSource(name) ? COMMENT_OR_STRING : FENCED, empty)
}

function countsOf(lines: string[]): Map<string, number> {
  const counts = new Map<string, number>()
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1)
  return counts
}

/** Refuses a change from `before` to `after` that puts a new placeholder where lines vanish. Both have LF. */
export function refusePlaceholder(before: string, after: string, name: string): Refused | undefined {
  const oldLines = before.split("\n").map((line) => line.trim())
  const newLines = after.split("\n").map((line) => line.trim())
  const [had, has] = [countsOf(oldLines), countsOf(newLines)]
  const goneFrom = (lines: string[]) => lines.filter((line) => !has.has(line) && wordsOf(line).length)
  const isFresh = (line: string) => !had.has(line) && wordsOf(line).length > 0
  const [allGone, allCome] = [goneFrom(oldLines), newLines.filter(isFresh)]
  if (!allGone.length) return undefined

  // Where each line was that is there just once, before and after.
  const places = new Map(oldLines.map((line, index) => [line, index]))
  const anchors = newLines.map(
    (line) => (line && had.get(line) === 1 && has.get(line) === 1 ? places.get(line) : -1) ?? -1,
  )
  const unquoted = withoutQuotedLines(after, name).split("\n")
  let weighed = 0
  for (const [index, line] of newLines.entries()) {
    const isNew = (has.get(line) ?? 0) > (had.get(line) ?? 0) && unquoted[index] !== ""
    const found = isNew && placeholderIn(line, name)
    // Right above new code, a comment may describe it.
    if (!found || (found.certainty !== "plain" && isFresh(newLines[index + 1] ?? ""))) continue
    if (++weighed > MAX_PLACEHOLDERS) break

    const above = anchors.findLastIndex((place, at) => at < index && place >= 0)
    const from = (anchors[above] ?? -1) + 1
    const below = anchors.findIndex((place, at) => at > index && place >= from)
    const newEnd = below < 0 ? newLines.length : below
    const gone = goneFrom(oldLines.slice(from, anchors[below]))
    const come = newLines.slice(above + 1, newEnd).filter((each) => !had.has(each) && each !== line && !isBlank(each))
    if (isLoss(found, gone, come)) return refusal(line, gone)
    // "The rest" may also stand for lines that were elsewhere.
    const isRest = found.certainty === "plain" && /\brest\b|(?:\.{3}|…) ?existing/i.test(line)
    if (isRest && allGone.length > allCome.length) return refusal(line, allGone)
  }
  return undefined
}

function refusal(placeholder: string, gone: string[]): Refused {
  return refused(
    "placeholder",
    `Nothing was changed: "${placeholder}" is a placeholder, and ${gone.length} of the file's lines would be lost in its ` +
      "place. Text is written exactly as it is sent. Send every line in full, or edit only the lines that change. " +
      "To remove them on purpose, leave that comment out; a second edit can add it.",
  )
}

/** Whether the lines that are `gone` from around a placeholder were left out, and not rewritten as those that have `come`. */
function isLoss({ certainty, words }: Placeholder, gone: string[], come: string[]): boolean {
  const goneText = gone.join("\n").toLowerCase()
  if (certainty === "named" && !words.some((word) => goneText.includes(` ${word}(`))) return false
  if (gone.length - come.length >= 2) return true
  if (certainty !== "plain" || gone.length * come.length > MAX_COMPARISONS) return false

  const rewrites = come.map(wordsOf)
  const vanished = gone.filter((line) => !rewrites.some((other) => similarity(wordsOf(line), other) >= 0.5))
  // A single line may have given way to a new one.
  const hasNewLines = come.length > gone.length - vanished.length
  return vanished.filter((line) => !isComment(line)).length >= (hasNewLines || !words.length ? 2 : 1)
}
