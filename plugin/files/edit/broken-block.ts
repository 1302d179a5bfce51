import type { TextFile } from "../check-write"
import { extensionOf } from "../content/file-types"
import { indentOf, isBlank, lineEnd, lineNumbers, lineStart } from "../lines"
import { refused, type Refused } from "../verdict"
import type { Replacement } from "./hand-over"

const LINES_BELOW = 4

/**
 * One line without its indentation is still an exact match, and the further lines of `newString` then lack theirs.
 * This is stopped only in Python, and only where the result would break a block that the indentation would keep whole.
 */
export function refuseBrokenBlock(
  { oldString, newString }: Replacement,
  file: TextFile,
  start: number,
): Refused | undefined {
  const { text, name } = file
  if (extensionOf(name) !== "py" || oldString.trim().includes("\n") || !newString.trim().includes("\n"))
    return undefined
  const skipped = text.slice(lineStart(text, start), start)
  if (!skipped || !isBlank(skipped) || /"""|'{3}/.test(newString)) return undefined

  const end = start + oldString.length
  const rest = text.slice(end, lineEnd(text, end, LINES_BELOW))
  const indented = newString.replace(/\n(?=.)/g, `\n${skipped}`)
  const pushesLineOut =
    newString.split("\n").indexOf(oldString.trimEnd()) > 0 && !/^(?:def|class|import|from) /.test(oldString)
  const isBroken = pushesLineOut || hasBadIndent(skipped + newString + rest)
  if (!isBroken || hasBadIndent(skipped + indented + rest)) return undefined
  const [number] = lineNumbers(text, [start])
  return refused(
    "indent",
    `Nothing was changed: oldString lacks the indentation of its line, so the further lines of newString would leave ` +
      `their block. The line is:\n${number}: ${text.slice(lineStart(text, start), lineEnd(text, start))}\n` +
      "Start both strings at the start of the line, and indent each line as it should be in the file.",
  )
}

/** Whether a line goes deeper without a colon before it, or does not after one. Lines inside brackets are free. */
function hasBadIndent(code: string): boolean {
  const lines = code.split("\n").filter((line) => !/^\s*(?:#|$)/.test(line))
  return lines.slice(1).some((line, index) => {
    const above = (lines[index] ?? "").replace(/\s+#.*/, "").trimEnd()
    const isDeeper = indentOf(line).length > indentOf(above).length
    return above.endsWith(":") ? !isDeeper : isDeeper && !/[([{,\\]$/.test(above)
  })
}
