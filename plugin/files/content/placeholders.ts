import { isBlank, similarity, wordsOf } from "../lines"
import { refused, type Refused } from "../verdict"
import { isSource } from "./file-types"
import { isComment, placeholderIn, type Placeholder } from "./placeholder-words"

const COMMENT_OR_STRING = /(?:\/\/|# ).*|"""[^]*?"""|'{3}[^]*?'{3}|"(?:\\.|[^"\\\n])*"|'.'|`[^`]*`/g
const FENCED = /^ *(```|~~~)[^]*?^ *\1/gm
const MAX_COMPARISONS = 10_000

/** Inside a fence or a string of several lines, a placeholder is an example. Such lines are emptied. */
function withoutQuotedLines(text: string, name: string): string {
  const empty = (found: string) => (found.includes("\n") ? found.replace(/[^\n]+/g, "") : found)
  return text.replace(isSource(name) ? COMMENT_OR_STRING : FENCED, empty)
}

/** Refuses a change from `before` to `after` that puts a new placeholder where lines vanish. Both have LF. */
export function refusePlaceholder(before: string, after: string, name: string): Refused | undefined {
  const oldLines = before.split("\n").map((line) => line.trim())
  const newLines = after.split("\n").map((line) => line.trim())
  // Where each line was, or -1 if it was there more than once.
  const places = new Map<string, number>()
  oldLines.forEach((line, index) => places.set(line, places.has(line) ? -1 : index))
  const kept = new Set(newLines)
  const anchors = newLines.map((line) => (isBlank(line) ? -1 : (places.get(line) ?? -1)))

  const unquoted = withoutQuotedLines(after, name).split("\n")
  let checkedUntil = 0
  for (const [index, line] of newLines.entries()) {
    const isNew = !places.has(line) && index >= checkedUntil && unquoted[index] !== ""
    const found = isNew && placeholderIn(line, name)
    if (!found) continue

    const above = anchors.findLastIndex((place, at) => at < index && place >= 0)
    const from = (anchors[above] ?? -1) + 1
    const below = anchors.findIndex((place, at) => at > index && place >= from)
    const newEnd = below < 0 ? newLines.length : below
    const gone = oldLines.slice(from, anchors[below]).filter((each) => !kept.has(each) && wordsOf(each).length)
    const come = newLines
      .slice(above + 1, newEnd)
      .filter((each) => !places.has(each) && each !== line && !isBlank(each))
    if (!gone.length) checkedUntil = newEnd
    if (!isLoss(found, gone, come)) continue
    return refused(
      "placeholder",
      `Nothing was changed: "${line}" is a placeholder, and ${gone.length} of the file's lines would be lost in its ` +
        "place. Text is written exactly as it is sent. Send every line in full, or edit only the lines that change. " +
        "To remove them on purpose, leave that comment out; a second edit can add it.",
    )
  }
  return undefined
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
