import { isBlank, lineStart } from "../lines"
import type { Refused, RepairKind } from "../verdict"
import { explainAmbiguous, MAX_LISTED } from "./explain"
import type { Replacement } from "./hand-over"
import { occurrences } from "./search"

export interface Edit extends Replacement {
  replaceAll?: boolean
}

export interface TextFile {
  /** The file's name, without its folders. */
  name: string
  /** Without a BOM, which OpenCode keeps by itself. */
  text: string
}

export interface Applied {
  /** The file after the edit, with LF. */
  after: string
  /** Empty if the edit does this exactly as it was sent. */
  kinds: RepairKind[]
}

/** Applies an edit whose `oldString` is in the file exactly, and otherwise gives undefined. All texts have LF. */
export function applyExact(edit: Required<Edit>, { text, name }: TextFile): Applied | Refused | undefined {
  const { oldString, newString, replaceAll } = edit
  const starts = occurrences(text, oldString, replaceAll ? 1 : MAX_LISTED + 1)
  const [start] = starts
  if (start === undefined) return undefined
  if (replaceAll) return { after: text.split(oldString).join(newString), kinds: [] }

  const replacedAt = (offset: number) => text.slice(0, offset) + newString + text.slice(offset + oldString.length)
  // Matches that overlap, as in a run of equal lines, count as one if they all give the same file.
  const isUnique =
    starts.length <= MAX_LISTED &&
    starts.slice(1).every((each) => each < start + oldString.length && replacedAt(each) === replacedAt(start))
  if (!isUnique) return explainAmbiguous(text, starts, name)

  // A removed line takes its indentation along, which would otherwise be added to the next line's.
  const [top, end] = [lineStart(text, start), start + oldString.length]
  const removesLines =
    !newString && oldString.endsWith("\n") && /^[ \t]*\S/.test(oldString) && isBlank(text.slice(top, start))
  const doublesIndent = removesLines && top < start && /[ \t]/.test(text.charAt(end))
  if (doublesIndent) return { after: text.slice(0, top) + text.slice(end), kinds: ["indent"] }
  return { after: replacedAt(start), kinds: starts.length > 1 ? ["literal"] : [] }
}
