import type { TextFile } from "../check-write"
import { extensionOf } from "../content/file-types"
import { indentOf, isBlank, lineEnd, lineNumbers, lineStart } from "../lines"
import { refused, type Refused } from "../verdict"
import type { Replacement } from "./hand-over"

const LINES_BELOW = 4

/** Whether a line cannot follow the one above it. */
type BadStep = (above: string, line: string, isDeeper: boolean) => boolean

const python: BadStep = (above, _, isDeeper) => (above.endsWith(":") ? !isDeeper : isDeeper && !/[([{,\\]$/.test(above))
const yaml: BadStep = (above, line, isDeeper) =>
  isDeeper && /^\s*[\w.-]+: [^|>&![{]/.test(above) && /^\s*[\w.-]+:/.test(line)
const make: BadStep = (above, line) =>
  above.startsWith("\t") &&
  !above.endsWith("\\") &&
  /^(?!if|else|end|define|-?include|(?:un)?export|\$)\S[^:=]*$/.test(line)
const BAD_STEPS = new Map(Object.entries({ py: python, yml: yaml, yaml, mk: make, Makefile: make }))

/**
 * One line without its indentation is still an exact match, and the further lines of `newString` then lack theirs.
 * This is stopped only in Python, YAML and make, where the result would break a block that the indentation would keep whole.
 */
export function refuseBrokenBlock(
  { oldString, newString }: Replacement,
  file: TextFile,
  start: number,
): Refused | undefined {
  const { text, name } = file
  const isBadStep = BAD_STEPS.get(extensionOf(name) || name)
  if (!isBadStep || oldString.trim().includes("\n") || !newString.trim().includes("\n")) return undefined
  const skipped = text.slice(lineStart(text, start), start)
  if (!skipped || !isBlank(skipped) || /"""|'{3}/.test(newString)) return undefined

  const end = start + oldString.length
  const rest = text.slice(end, lineEnd(text, end, LINES_BELOW))
  const indented = newString.replace(/\n(?=.)/g, `\n${skipped}`)
  const pushesLineOut =
    isBadStep === python &&
    newString.split("\n").indexOf(oldString.trimEnd()) > 0 &&
    !/^(?:def|class|import|from) /.test(oldString)
  const isBroken = pushesLineOut || hasBadStep(skipped + newString + rest, isBadStep)
  if (!isBroken || hasBadStep(skipped + indented + rest, isBadStep)) return undefined
  const [number] = lineNumbers(text, [start])
  return refused(
    "indent",
    `Nothing was changed: oldString lacks the indentation of its line, so the further lines of newString would leave ` +
      `their block. The line is:\n${number}: ${text.slice(lineStart(text, start), lineEnd(text, start))}\n` +
      "Start both strings at the start of the line, and indent each line as it should be in the file.",
  )
}

function hasBadStep(code: string, isBadStep: BadStep): boolean {
  const lines = code.split("\n").filter((line) => !/^\s*(?:#|$)/.test(line))
  return lines.slice(1).some((line, index) => {
    const above = (lines[index] ?? "").replace(/\s#.*/, "").trimEnd()
    return isBadStep(above, line, indentOf(line).length > indentOf(above).length)
  })
}
