import { compare } from "../../../runtime/line-diff"
import { wordsOf } from "../../../runtime/words"
import { hasSignificantIndentation } from "../file-types"
import { indentOf, isBlank, similarity, trailingSpaceOf } from "../lines"
import type { RepairKind } from "../verdict"
import type { TextFile } from "./exact"
import type { Replacement } from "./hand-over"
import { indentsFor } from "./indentation"
import { hasSameBlankLines, type Match } from "./matches"
import { originsOf, withBlankLinesOf } from "./origins"
import { fold, tokensOf } from "./tokens"

export interface Carried {
  /** The replacement text. */
  text: string
  kinds: RepairKind[]
}

/** How many characters on each side of a match show the file's style of indentation. */
const SURROUNDINGS = 2000

/**
 * Applies the difference between `oldString` and `newString` to the matched text, so that whatever the edit does not
 * change keeps the file's bytes. Gives undefined if that can be done in two ways.
 */
export function carry(file: TextFile, match: Match, { oldString, newString }: Replacement): Carried | undefined {
  const sent = [oldString.split("\n"), newString.split("\n")] as const
  const hasFileBlankLines = hasSameBlankLines(match.lines, sent[0])
  const [copied, next] = hasFileBlankLines ? sent : withBlankLinesOf(match.lines, ...sent)
  // The model may have seen a blank line where the file has text, which the first new line would be joined to.
  const joinsLine = !match.startsLine && isBlank(copied[0] ?? "") && !isBlank(next[0] ?? "")
  if (joinsLine || !hasSafeEnd(match, copied, next)) return undefined
  const origins = originsOf(copied, next)
  const surroundings = file.text.slice(Math.max(0, match.start - SURROUNDINGS), match.end + SURROUNDINGS)
  const isSignificant = hasSignificantIndentation(file.name)
  const indents = indentsFor({ match, copied, next, origins, surroundings, isSignificant })
  if (!indents) return undefined

  const spellings = plainSpellings(match.lines, copied)
  const padding = sharedPadding(match.lines, copied)
  const top = copied.findIndex((line) => !isBlank(line))
  const [copiedIndent, realIndent] = [indentOf(copied[top] ?? ""), indentOf(match.lines[top] ?? "")]
  const margin = copiedIndent.slice(0, Math.max(0, copiedIndent.length - realIndent.length))
  const lines = origins.map((origin, index) => {
    const line = next[index] ?? ""
    const [copy = "", real = ""] = origin === undefined ? [] : [copied[origin], match.lines[origin]]
    if (isBlank(line))
      return origin !== undefined && line === copy ? real : [padding, margin].includes(line) ? "" : line
    const body = carryTokens(real.trim(), copy.trim(), line.trim(), spellings)
    const trailing = trailingSpaceOf(line)
    const unpadded = trailing.endsWith(padding) ? trailing.slice(0, trailing.length - padding.length) : trailing
    const isTrailingKept = origin !== undefined && trailing === trailingSpaceOf(copy)
    return indents[index] + body + (isTrailingKept ? trailingSpaceOf(real) : unpadded)
  })
  return {
    text: lines.join("\n"),
    kinds: [...differences(match, copied), ...(hasFileBlankLines ? [] : ["spacing" as const])],
  }
}

/**
 * If `oldString` ends in the middle of a line, the model may have misremembered that line. The rest of the line would
 * then follow the wrong text, unless `newString` ends in the same way.
 */
function hasSafeEnd({ endsLine }: Match, copied: string[], next: string[]): boolean {
  const [lastCopied = "", lastNext = ""] = [copied.at(-1), next.at(-1)]
  if (isBlank(lastCopied)) return lastCopied === "" || lastCopied === lastNext
  const isPhrase = copied.length === 1 && next.length === 1 && indentOf(lastCopied).length < 2 && lastCopied[0] !== "\t"
  return endsLine || isPhrase || tokensOf(lastCopied).at(-1) === tokensOf(lastNext).at(-1)
}

/** `next`, with the file's spelling of each token that it keeps from the copy. */
function carryTokens(real: string, copy: string, next: string, spellings: Map<string, string>): string {
  if (next === copy) return real
  if (real === copy && !spellings.size) return next
  // A line that shares neither words nor punctuation with the old one is unrelated, and keeps the model's spelling.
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

/** Maps each typographic mark that the model wrote for a plain one of the file. Left in new text, it would break code. */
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

function differences({ lines }: Match, copied: string[]): RepairKind[] {
  const differ = (part: (line: string) => string) =>
    lines.some((line, index) => !isBlank(line) && part(line) !== part(copied[index] ?? ""))
  const kinds: RepairKind[] = []
  if (differ(indentOf)) kinds.push("indent")
  if (differ((line) => line.replace(/\s/g, ""))) kinds.push("punctuation")
  if (differ((line) => line.trimStart().replace(/\S+/g, "x"))) kinds.push("spacing")
  return kinds
}
