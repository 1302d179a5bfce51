import type { TextFile } from "../check-write"
import { mayBeNumbered } from "../content/file-types"
import { refusePlaceholder } from "../content/placeholders"
import { hasNumberedLine, partialReadNotice, stripFrame, stripNumbers } from "../content/read-output"
import { filledLines, isBlank, lineNumbers, lineStart } from "../lines"
import { refused, type MendKind, type Refused } from "../verdict"
import { refuseBrokenBlock } from "./broken-block"
import { explainAmbiguous, MAX_LISTED } from "./explain"
import type { Replacement } from "./hand-over"
import { occurrences } from "./search"
import { refuseWrapped } from "./wrapped"

export interface Edit extends Replacement {
  replaceAll?: boolean
}

/** The file after the edit, with LF. `kinds` is empty when the call says just that. */
export interface Outcome {
  after: () => string
  kinds: MendKind[]
}

/** The edit of a file that holds `oldString` as it is. Both have LF. */
export function applyExact(edit: Required<Edit>, file: TextFile): Outcome | Refused | undefined {
  const { oldString, replaceAll } = edit
  const { text, name } = file
  const starts = occurrences(text, oldString, replaceAll ? 1 : MAX_LISTED + 1)
  const [start] = starts
  if (start === undefined) return undefined

  const newString = withoutReadOutput(edit, file, start)
  if (typeof newString !== "string") return newString
  const at = (place: number) => text.slice(0, place) + newString + text.slice(place + oldString.length)
  // Matches that overlap, as in a run of equal lines, are one place if they all give the same file.
  const isOnePlace =
    starts.length <= MAX_LISTED &&
    starts.slice(1).every((each) => each < start + oldString.length && at(each) === at(start))
  if (!isOnePlace) return explainAmbiguous(text, starts, name)

  const kinds: MendKind[] = newString === edit.newString ? [] : ["read-output"]
  if (starts.length > 1) kinds.push("literal")
  const plain = { oldString, newString }
  const loss =
    refusePlaceholder(oldString, newString, name) ??
    refuseWrapped(plain, file, start) ??
    refuseBrokenBlock(plain, file, start)
  if (loss) return loss
  if (replaceAll) return { after: () => text.split(oldString).join(newString), kinds }

  // Lines that are removed take their indentation along, which would otherwise be added to the next line's.
  const [top, end] = [lineStart(text, start), start + oldString.length]
  const removesLines =
    !newString && oldString.endsWith("\n") && /^[ \t]*\S/.test(oldString) && isBlank(text.slice(top, start))
  const doublesIndent = removesLines && top < start && /[ \t]/.test(text.charAt(end))
  if (doublesIndent) return { after: () => text.slice(0, top) + text.slice(end), kinds: [...kinds, "indent"] }
  return { after: () => at(start), kinds }
}

/** `newString` of an edit whose `oldString` is exact, without what was copied from read along with the lines. */
function withoutReadOutput({ oldString, newString }: Edit, file: TextFile, start: number): string | Refused {
  const { text, name, wasRead } = file
  const refusal = (what: string) =>
    refused(
      "read-output",
      `Nothing was changed: newString holds ${what} from read's output, which is not part of the file. ` +
        "Send it without. To write exactly this on purpose, use the shell.",
    )
  if (wasRead && partialReadNotice(newString, text)) return refusal("a notice")
  const unframed = wasRead ? stripFrame(newString, text) : newString
  const body = unframed === newString || oldString.endsWith("\n") ? unframed : unframed.replace(/\n$/, "")
  if (!hasNumberedLine(body) || hasNumberedLine(oldString)) return body

  const { text: bare, numbers } = stripNumbers(body)
  const [line] = lineNumbers(text, [start])
  const known = new Set(filledLines(oldString))
  const lines = bare.split("\n")
  const repeatsOld = lines.some((each, index) => numbers[index] && known.has(each.trim()))
  const keepsOld = lines.some((each, index) => !numbers[index] && known.has(each.trim()))
  const isAtLine = numbers[0] === line && !hasNumberedLine(text)
  const isAllNumbered = lines.every((each, index) => numbers[index] || !each)
  // In prose and data, numbering the lines may be the very purpose.
  const mayBeMeant = mayBeNumbered(name) && (!wasRead || bare === oldString)
  if (mayBeMeant || !(repeatsOld || (isAtLine && (isAllNumbered || (wasRead && !keepsOld))))) return body
  const isClear = !mayBeNumbered(name) && isAllNumbered && start === lineStart(text, start) && bare !== oldString
  return isClear ? bare : refusal("line numbers")
}
