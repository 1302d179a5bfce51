import { unescapeEdit } from "../content/escapes"
import { firstNumber, hasNumberedLine, stripFrame, stripNumbers } from "../content/read-output"
import { isBlank } from "../lines"
import type { MendKind } from "../verdict"

/** One way to understand an edit's two strings. */
export interface Reading {
  oldString: string
  /** Missing where `oldString` is clear, and this is not. */
  newString: string | undefined
  kinds: MendKind[]
  /** The line at which read's numbers put `oldString`. */
  line?: number
  /** It stood between line breaks, so it fits no part of a line. */
  isWholeLines?: boolean
}

/** The edit as it was sent, and then without what may have been added to it. The first that the file holds counts. */
export function readingsOf(oldString: string, newString: string, file: string): Reading[] {
  const unescaped = unescapeEdit(oldString, newString).map((each): Reading => ({ ...each, kinds: ["escapes"] }))
  const readings = [{ oldString, newString, kinds: [] }, ...unescaped]
  const unframed = readings.flatMap((reading) => withoutReadOutput(reading, file) ?? [])
  return [...readings, ...unframed, ...withoutBlankEdges(oldString, newString)]
}

/** Blank lines that both strings have around them are no part of the change. */
function withoutBlankEdges(oldString: string, newString: string): Reading[] {
  const [before, after] = [oldString.split("\n"), newString.split("\n")]
  const areBlank = (at: number) => [before, after].every((lines) => lines.length > 1 && isBlank(lines.at(at) ?? ""))
  for (const at of [0, -1]) while (areBlank(at)) for (const lines of [before, after]) lines.splice(at, 1)
  const reading: Reading = {
    oldString: before.join("\n"),
    newString: after.join("\n"),
    kinds: ["spacing"],
    isWholeLines: true,
  }
  return reading.oldString === oldString ? [] : [reading]
}

function withoutReadOutput(reading: Reading, file: string): Reading | undefined {
  const kinds: MendKind[] = [...reading.kinds, "read-output"]
  const oldString = stripFrame(reading.oldString, file)
  let newString = reading.newString && stripFrame(reading.newString, file)
  // The footer stood for the end of the last line.
  if (oldString !== reading.oldString && newString && !newString.endsWith("\n")) newString += "\n"

  const old = stripNumbers(oldString)
  const line = firstNumber(old)
  if (line === undefined) return oldString === reading.oldString ? undefined : { oldString, newString, kinds }
  return { oldString: old.text, newString: newString && stripLike(newString, old.text, line), kinds, line }
}

/** Models number `newString` in full, in part or not at all, and seldom count right after an added line. */
function stripLike(newString: string, bareOld: string, first: number): string | undefined {
  const { text, numbers } = stripNumbers(newString)
  // Lines that have numbers of their own: only a second number can be read's.
  if (hasNumberedLine(bareOld)) return hasNumberedLine(text) ? text : newString
  const last = first + numbers.length + bareOld.split("\n").length
  return numbers.every((number) => number === undefined || (number >= first - numbers.length && number <= last))
    ? text
    : undefined
}
