// Edits that match exactly and leave a file that parses, but still do something that the model did not foresee.
import type { Edit } from "../edit/exact"
import { extensionOf, isMakefile } from "../file-types"
import { lineEnd, lineNumbers, lineStart, showLine } from "../lines"
import type { Finding } from "../verdict"
import type { FileChange } from "./change"

/** Scripts without spaces between their words are left out, since every match there is inside a longer run. */
const NAME_CHARACTER = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d_]/u
const MAX_EXAMPLES = 3
const MAX_NAME_LENGTH = 40
/** A line of a makefile that is neither a rule, an assignment nor a directive, so it must be a command. */
const MAKE_COMMAND = /^(?!if|else|end|define|-?include|(?:un)?export|[$#])\S[^:=]*$/

/** Finds a `replaceAll` that matches a whole name in some places, and part of a longer name in others. */
export function findInsideNames({ oldString, replaceAll }: Edit, { before }: FileChange): Finding | undefined {
  if (!replaceAll) return undefined
  // The letter of an escape such as \n is not part of a name.
  const isName = (at: number) => NAME_CHARACTER.test(before.charAt(at)) && before[at - 1] !== "\\"
  const longer = new Set<string>()
  let hasWhole = false
  for (let at = before.indexOf(oldString); at >= 0; at = before.indexOf(oldString, at + oldString.length)) {
    let [start, end] = [at, at + oldString.length]
    while (isName(start) && isName(start - 1) && at - start < MAX_NAME_LENGTH) start--
    while (isName(end - 1) && isName(end) && end - at < oldString.length + MAX_NAME_LENGTH) end++
    if (end - start === oldString.length) hasWhole = true
    else if (longer.size < MAX_EXAMPLES) longer.add(before.slice(start, end))
  }
  // If every match is part of a longer name, renaming that shared part is the purpose.
  if (!hasWhole || !longer.size) return undefined
  const evidence =
    `oldString also occurs inside longer names, which replaceAll would change too: ${[...longer].join(", ")}. ` +
    "Edit each place by itself, or put the neighbouring characters in both strings."
  return { kind: "inside-names", evidence }
}

/**
 * A single line without its indentation still matches exactly, and the further lines of `newString` then lack theirs.
 * In Python and make that moves code out of its block, often with no syntax error.
 */
export function findLostIndent({ oldString, newString }: Edit, { name, before }: FileChange): Finding | undefined {
  const later = newString.split("\n").slice(1)
  const isUnindented =
    extensionOf(name) === "py"
      ? /^(?!(?:def|class|async|if __name__)\b)\w/.test(later[0] ?? "") && !/"""|'''|[([{,\\]\n/.test(newString)
      : isMakefile(name) && !newString.includes("\\\n") && later.some((line) => MAKE_COMMAND.test(line))
  const start = isUnindented && !oldString.trim().includes("\n") ? before.indexOf(oldString) : -1
  if (start < 0 || !/^[ \t]+$/.test(before.slice(lineStart(before, start), start))) return undefined
  const [number = 1] = lineNumbers(before, [start])
  const line = showLine(number, before.slice(lineStart(before, start), lineEnd(before, start)))
  const evidence =
    `oldString lacks the indentation of its line, so the further lines of newString would leave their block. The line is:\n${line}\n` +
    "Start both strings at the start of the line, and indent each line as it should be in the file."
  return { kind: "indent", evidence }
}
