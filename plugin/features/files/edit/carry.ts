import { compare, indentOf, isBlank, similarity, trailingSpaceOf, wordsOf } from "../lines"
import type { MendKind } from "../verdict"
import { convertIndents, type Pair } from "./indentation"
import type { Place } from "./places"
import { fold, tokensOf } from "./tokens"

export interface Carried {
  /** What takes the place's stead. */
  text: string
  kinds: MendKind[]
}

const SURROUNDINGS = 2000
const MAX_COMPARISONS = 10_000

/** Makes the change from `oldString` to `newString` on the file's own text. Gives up where that has two readings. */
export function carry(file: string, place: Place, oldString: string, newString: string): Carried | undefined {
  const [copied, next] = [oldString.split("\n"), newString.split("\n")]
  // The model may have seen a blank line where the file has text, which the first new line would be joined to.
  const joinsLine = !place.startsLine && isBlank(copied[0] ?? "") && !isBlank(next[0] ?? "")
  if (joinsLine || !hasSafeEnd(place, copied, next)) return undefined
  const surroundings = file.slice(Math.max(0, place.start - SURROUNDINGS), place.end + SURROUNDINGS)
  const indents = indentsFor(place, copied, next, surroundings)
  if (!indents) return undefined

  const spellings = plainSpellings(place.lines, copied)
  const padding = sharedPadding(place.lines, copied)
  const top = copied.findIndex((line) => !isBlank(line))
  const [copiedIndent, realIndent] = [indentOf(copied[top] ?? ""), indentOf(place.lines[top] ?? "")]
  const margin = copiedIndent.slice(0, Math.max(0, copiedIndent.length - realIndent.length))
  const lines = originsOf(copied, next).map((origin, index) => {
    const line = next[index] ?? ""
    const [copy = "", real = ""] = origin === undefined ? [] : [copied[origin], place.lines[origin]]
    if (isBlank(line))
      return origin !== undefined && line === copy ? real : [padding, margin].includes(line) ? "" : line
    const body = carryTokens(real.trim(), copy.trim(), line.trim(), spellings)
    const trailing = trailingSpaceOf(line)
    const unpadded = trailing.endsWith(padding) ? trailing.slice(0, trailing.length - padding.length) : trailing
    const isTrailingKept = origin !== undefined && trailing === trailingSpaceOf(copy)
    return indents[index] + body + (isTrailingKept ? trailingSpaceOf(real) : unpadded)
  })
  return { text: lines.join("\n"), kinds: differences(place, copied) }
}

/** A copy that stops short of its line's end may be a line misremembered, whose rest would follow the wrong text. */
function hasSafeEnd({ endsLine }: Place, copied: string[], next: string[]): boolean {
  const [lastCopied = "", lastNext = ""] = [copied.at(-1), next.at(-1)]
  if (isBlank(lastCopied)) return lastCopied === "" || lastCopied === lastNext
  const isPhrase = copied.length === 1 && next.length === 1 && indentOf(lastCopied).length < 2 && lastCopied[0] !== "\t"
  return endsLine || isPhrase || tokensOf(lastCopied).at(-1) === tokensOf(lastNext).at(-1)
}

/** The indentation in the file of each line of `next`. */
function indentsFor(place: Place, copied: string[], next: string[], surroundings: string): string[] | undefined {
  const pairFrom = (first: number) =>
    copied.flatMap((line, index): Pair[] =>
      index < first || isBlank(line) ? [] : [[indentOf(line), indentOf(place.lines[index] ?? "")]],
    )
  const filled = (lines: string[]) => lines.filter((line) => !isBlank(line)).map(indentOf)
  /** With `lead`, the first line takes no part, and follows that text. */
  const convert = (lead?: string) => {
    const first = lead === undefined ? 0 : 1
    const converted = convertIndents({ pairs: pairFrom(first), wanted: filled(next.slice(first)), surroundings })
    return (
      converted && next.map((line, at) => (at < first ? lead + indentOf(line) : (converted.get(indentOf(line)) ?? "")))
    )
  }

  const pairs = pairFrom(place.startsLine ? 0 : 1)
  const [[copiedIndent, realIndent] = ["", ""]] = pairs
  const [nextIndent, ...laterIndents] = filled(place.startsLine ? next : next.slice(1))
  if (copiedIndent !== realIndent && nextIndent === realIndent) {
    // Only oldString is off. Or both are, and the block is meant to move: that is ruled out only by a change of kind.
    const isOtherKind = copiedIndent !== "" && copiedIndent.includes("\t") !== realIndent.includes("\t")
    return isOtherKind && realIndent && convertIndents({ pairs, wanted: [], surroundings })
      ? next.map(indentOf)
      : undefined
  }
  if (!place.startsLine) return convert("")

  // A copy may start at its line's first word, and have the other lines as they are.
  const skipsIndent = copiedIndent === "" && realIndent !== ""
  if (skipsIndent && pairs.length === 1 && laterIndents.length) {
    const mayBeReal = laterIndents.every((indent) => indent.startsWith(realIndent))
    if (mayBeReal) return undefined
  }
  const isRestReal = pairs.slice(1).every(([copy, real]) => copy === real || (copy && copy[0] !== real[0]))
  return convert() ?? (skipsIndent && pairs.length > 1 && isRestReal ? convert(realIndent) : undefined)
}

/** For each line of `next`, the line of the copy that it keeps, moves or rewrites. */
function originsOf(copied: string[], next: string[]): (number | undefined)[] {
  const [before, after] = [copied.map((line) => line.trim()), next.map((line) => line.trim())]
  const places = new Map(before.map((line, index) => [line, index]))
  return compare(before, after).flatMap(({ isSame, oldStart, oldEnd, newStart, newEnd }) => {
    const [removed, added] = [before.slice(oldStart, oldEnd), after.slice(newStart, newEnd)]
    if (isSame) return added.map((_, index) => oldStart + index)
    const origins = added.map((line) => (line ? places.get(line) : undefined))
    if (removed.length === added.length) return origins.map((moved, index) => moved ?? oldStart + index)
    if (removed.length * added.length > MAX_COMPARISONS) return origins
    removed.forEach((line, index) => {
      const scores = added.map((other, at) =>
        origins[at] === undefined ? similarity(wordsOf(line), wordsOf(other)) : 0,
      )
      const best = Math.max(0, ...scores)
      if (best >= 0.4) origins[scores.indexOf(best)] = oldStart + index
    })
    return origins
  })
}

/** `next`, with the file's spelling of each token that it keeps from the copy. */
function carryTokens(real: string, copy: string, next: string, spellings: Map<string, string>): string {
  if (next === copy) return real
  if (real === copy && !spellings.size) return next
  // A line that has neither a word nor its form from the copy is another line, and its quotes are its own.
  const formOf = (line: string) => line.replace(/[\p{L}\p{N}_\s]+/gu, "")
  const isRewrite = formOf(copy) === formOf(next) || similarity(wordsOf(copy), wordsOf(next)) > 0
  const [realTokens, nextTokens] = [tokensOf(real), tokensOf(next)]
  const tokens = compare(tokensOf(copy), nextTokens).flatMap(({ isSame, oldStart, oldEnd, newStart, newEnd }) =>
    isSame && isRewrite
      ? realTokens.slice(oldStart, oldEnd)
      : nextTokens.slice(newStart, newEnd).map((token) => spellings.get(token) ?? token),
  )
  return tokens.join("")
}

/** The typographic marks that the model wrote for the file's plain ones. In new text they would break code. */
function plainSpellings(lines: string[], copied: string[]): Map<string, string> {
  const spellings = new Map<string, string>()
  lines.forEach((line, index) => {
    const real = tokensOf(line.trim())
    tokensOf(copied[index]?.trim() ?? "").forEach((token, at) => {
      if (token !== real[at] && fold(token) === real[at] && !isBlank(token)) spellings.set(token, fold(token))
    })
  })
  return spellings
}

/** White space that the model added after every line. */
function sharedPadding(lines: string[], copied: string[]): string {
  const paddings = copied.flatMap((line, index) =>
    isBlank(line) ? [] : trailingSpaceOf(line).slice(trailingSpaceOf(lines[index] ?? "").length),
  )
  return paddings.every((padding) => padding === paddings[0]) ? (paddings[0] ?? "") : ""
}

function differences({ lines }: Place, copied: string[]): MendKind[] {
  const differ = (part: (line: string) => string) =>
    lines.some((line, index) => !isBlank(line) && part(line) !== part(copied[index] ?? ""))
  const kinds: MendKind[] = []
  if (differ(indentOf)) kinds.push("indent")
  if (differ((line) => line.replace(/\s/g, ""))) kinds.push("punctuation")
  if (differ((line) => line.trimStart().replace(/\S+/g, "x"))) kinds.push("spacing")
  return kinds
}
