import { wordsOf } from "../../../runtime/words"
import { filledLines, indentOf, isBlank } from "../lines"
import type { Edit } from "./exact"
import { hasSameBlankLines } from "./matches"
import { tokensOf } from "./tokens"

/**
 * Whether a loose match differs from `oldString` in the very thing that the edit changes. An edit that replaces "—"
 * is about that character, so it must not match "-". `unescaped` are the characters that were sent as escapes.
 */
export function differsInSubject(edit: Required<Edit>, matched: string, unescaped: string[] = []): boolean {
  const { oldString, newString, replaceAll } = edit
  const realTokens = innerTokens(matched)
  const marks = new Set([...unescaped, ...innerTokens(oldString).filter((token, at) => token !== realTokens[at])])
  const oldWords = wordsOf(oldString)
  if (!oldWords.length && matched !== oldString && (marks.size > 0 || replaceAll)) return true

  const count = (text: string, mark: string) => text.split(mark).length
  const removesMark = [...marks].some((mark) => count(newString, mark) < count(oldString, mark))
  // An edit that also removes words rewrites the passage, and its punctuation just goes with it.
  const newWords = new Set(wordsOf(newString))
  const keepsWords = oldWords.every((word) => newWords.has(word)) || oldWords.join("") === wordsOf(newString).join("")
  if (removesMark && (replaceAll || keepsWords)) return true

  if (filledLines(oldString).join("\n") !== filledLines(newString).join("\n")) return false
  const differs = (other: string) => [
    indentsOf(other) !== indentsOf(oldString),
    !hasSameBlankLines(other.split("\n"), oldString.split("\n")),
  ]
  const misquoted = differs(matched)
  return differs(newString).some((isChanged, aspect) => isChanged && misquoted[aspect])
}

const innerTokens = (text: string): string[] => filledLines(text).flatMap(tokensOf)

function indentsOf(text: string): string {
  const lines = text.split("\n").filter((line) => !isBlank(line))
  return lines.map(indentOf).join("\n")
}
