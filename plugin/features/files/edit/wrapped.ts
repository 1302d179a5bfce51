import type { TextFile } from "../check-write"
import { bareCode, COMMENT_OR_STRING, TAKES_ESCAPES } from "../content/escapes"
import { isProgram, isSettings, isSource } from "../content/file-types"
import { filledLines, lineEnd, lineStart } from "../lines"
import { refused, type Refused } from "../verdict"
import type { Replacement } from "./hand-over"

const FENCED = /^```\w*\n[^]*\n```\n?$/
/** `\n` where code breaks its lines: after a statement, or before an indentation. */
const LINE_BREAK = /[;{]\\n|\S(?:\\n)+(?: {2}|\\t|\t)/

/** Stops a fence or `\n` for line breaks in `newString` alone, where an exact `oldString` says nothing about them. */
export function refuseWrapped(edit: Replacement, file: TextFile, start: number): Refused | undefined {
  const { oldString, newString } = edit
  const isFenced = FENCED.test(newString) && !file.text.includes("```")
  if (!isSource(file.name) || !(isFenced || hasEscapedBreaks(edit, file, start))) return undefined
  if (isQuoted(file.text, start) || oldString.includes("\\n")) return undefined
  const fault = isFenced ? "a Markdown fence around the code" : "\\n where its line breaks should be"
  return refused(
    isFenced ? "fence" : "escapes",
    `Nothing was changed: newString has ${fault}, which would break ${file.name}. Send the text just as it should ` +
      "stand in the file. To write exactly this on purpose, use the shell.",
  )
}

function hasEscapedBreaks({ oldString, newString }: Replacement, { text, name }: TextFile, start: number): boolean {
  if (newString.includes("\n") || !newString.includes("\\n") || isSettings(name)) return false
  const end = start + oldString.length
  const [before, after] = [text.slice(lineStart(text, start), start), text.slice(end, lineEnd(text, end))]
  const code = bareCode(before + newString + after).replace(/(?:\/\/|\/\*|# |^\s*\* ).*/, "")
  if (!code.includes("\\n") || (!isProgram(name) && TAKES_ESCAPES.test(code))) return false
  const lines = new Set(filledLines(before + oldString + after))
  const repeatsLine = newString.split("\\n").some((piece) => lines.has(piece.trim()))
  return LINE_BREAK.test(code) || (repeatsLine && isProgram(name))
}

/** Whether an offset lies in a string, which may have begun many lines above. */
function isQuoted(text: string, offset: number): boolean {
  for (const { 0: found, index } of text.matchAll(COMMENT_OR_STRING)) {
    if (index + found.length > offset) return index < offset
  }
  return false
}
