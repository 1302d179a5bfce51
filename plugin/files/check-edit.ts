import type { TextFile } from "./check-write"
import { mayBeNumbered } from "./content/file-types"
import { refusePlaceholder } from "./content/placeholders"
import { hasNumberedLine, partialReadNotice, stripFrame, stripNumbers } from "./content/read-output"
import { carry } from "./edit/carry"
import { explainAmbiguous, explainMiss, explainUnclear, MAX_LISTED } from "./edit/explain"
import { exactEdit, trimmedEdit, type Replacement } from "./edit/hand-over"
import { findPlaces } from "./edit/places"
import { readingsOf, type Reading } from "./edit/readings"
import { occurrences, Search } from "./edit/search"
import { hasBareLf, withEndingsOf } from "./line-endings"
import { filledLines, lineNumbers, lineStart, toCrlf, toLf } from "./lines"
import { refused, UNCHANGED, type MendKind, type Refused, type Verdict } from "./verdict"

export interface Edit extends Replacement {
  replaceAll?: boolean
}

/** Where the host's edit tool departs from a literal replacement. */
export interface EditQuirks {
  /** With `replaceAll`, `$$` and `$&` in the new text are patterns. */
  expandsDollars: boolean
  /** In a file with any CRLF, both strings get CRLF throughout. */
  forcesCrlf: boolean
}

export type EditVerdict = Verdict<{
  /** To be run without `replaceAll`. */
  edit: Replacement
  /** The file as it should be afterwards, where the tool cannot be made to leave the right line endings. */
  endings?: string
}>

/** The file after the edit, with LF. `kinds` is empty when the call says just that. */
interface Outcome {
  after: () => string
  kinds: MendKind[]
}

const DOLLAR_PATTERN = /\$[$&`']/
/** How much more than the model sent may be handed over. It can end up in the history, and so in the context. */
const MAX_GROWTH = 32_000

export function checkEdit(edit: Edit, file: TextFile, quirks: EditQuirks): EditVerdict {
  const clean = (text: string) => toLf(text).replace(/^\uFEFF(?=[^])/, "")
  const hasBom = edit.oldString.startsWith("\uFEFF") && !file.text.includes("\uFEFF")
  const oldString = hasBom ? clean(edit.oldString) : toLf(edit.oldString)
  const newString = hasBom ? clean(edit.newString) : toLf(edit.newString)
  // OpenCode has its own answer to these, and on 2.x the second converts line endings.
  if (!oldString || oldString.replaceAll("\r", "") === newString.replaceAll("\r", "")) return UNCHANGED

  const before = toLf(file.text)
  const plain = { oldString, newString, replaceAll: edit.replaceAll === true }
  const outcome = applyExact(plain, { ...file, text: before }) ?? applyLoose(plain, before, file.name)
  if ("outcome" in outcome) return outcome

  const { kinds } = outcome
  if (hasBom && !kinds.length) kinds.push("literal")
  if (quirks.expandsDollars && plain.replaceAll && DOLLAR_PATTERN.test(newString)) kinds.push("literal")
  const spansLines = kinds.length > 0 || oldString.includes("\n") || newString.includes("\n")
  const isMixed = quirks.forcesCrlf && spansLines && before !== file.text && hasBareLf(file.text)
  if (!kinds.length && !isMixed) return UNCHANGED

  const after = outcome.after()
  if (after === before) {
    return refused("already-applied", `Nothing was changed: ${file.name} already reads as newString does.`)
  }
  const verdict = isMixed ? handOverMixed(plain, file.text, after, kinds) : mended(exactEdit(before, after), kinds)
  if (verdict.outcome !== "mended" || verdict.edit.oldString.length <= oldString.length * 2 + MAX_GROWTH) return verdict
  if (!kinds.length) return UNCHANGED
  return refused(
    "literal",
    `Nothing was changed: this edit cannot be made safely across so much of ${file.name} at once. ` +
      "Edit each place by itself, with oldString copied exactly and without replaceAll.",
  )
}

function mended(edit: Replacement, kinds: MendKind[], endings?: string): EditVerdict {
  return { outcome: "mended", kinds: [...new Set(kinds)], edit, endings }
}

function handOverMixed(sent: Edit, raw: string, after: string, kinds: MendKind[]): EditVerdict {
  const endings = withEndingsOf(raw, after)
  const lands = ({ oldString, newString }: Replacement) =>
    raw.split(toCrlf(oldString)).join(toCrlf(newString)) === endings
  if (!kinds.length && lands(sent)) return UNCHANGED
  const edit = trimmedEdit(toLf(raw), after)
  if (edit) return mended(edit, [...kinds, "mixed-endings"], lands(edit) ? undefined : endings)
  return refused(
    "mixed-endings",
    "Nothing was changed: the file mixes CRLF and LF, which edit cannot keep here. Use write.",
  )
}

function applyExact(edit: Required<Edit>, file: TextFile): Outcome | Refused | undefined {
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
  const after = () => (replaceAll ? text.split(oldString).join(newString) : at(start))
  return refusePlaceholder(oldString, newString, name) ?? { after, kinds }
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

function applyLoose(edit: Required<Edit>, before: string, name: string): Outcome | Refused {
  // A copy may end in a line break that the file's last line lacks.
  const padding = before.endsWith("\n") ? "" : "\n"
  const search = new Search(before + padding)
  const readings = readingsOf(edit.oldString, edit.newString, before)
  for (const reading of readings) {
    const result = applyReading(search, reading, edit.replaceAll, name)
    if (!result) continue
    if ("outcome" in result) return result
    return { ...result, after: () => (padding ? result.after().replace(/\n$/, "") : result.after()) }
  }
  return explainMiss(search, readings, name)
}

function applyReading(
  search: Search,
  reading: Reading,
  replaceAll: boolean,
  name: string,
): Outcome | Refused | undefined {
  const { text } = search
  const { oldString, newString, line } = reading
  // Once unescaped, the strings are an edit like any other, and an exact match wins.
  if (reading.kinds.length && line === undefined && newString !== undefined) {
    const exact = applyExact({ oldString, newString, replaceAll }, { text, name, wasRead: false })
    if (exact) return "outcome" in exact ? exact : { ...exact, kinds: reading.kinds }
  }

  const found = findPlaces(search, oldString)
  let { places } = found
  if (line !== undefined) {
    // A number stands before a whole line, and tells equal lines apart.
    places = places.filter(({ start }) => start === lineStart(text, start) || oldString.includes("\n"))
    const numbers = lineNumbers(
      text,
      places.map(({ start }) => start),
    )
    const numbered = places.filter((_, index) => numbers[index] === line)
    if (numbered.length === 1 && !replaceAll) places = numbered
  }
  const [first] = places
  if (!first) return undefined
  const overlaps = places.some(({ start }, index) => start < (places[index - 1]?.end ?? 0))
  if (places.length > 1 && (!replaceAll || overlaps)) {
    return explainAmbiguous(
      text,
      places.map(({ start }) => start),
      name,
    )
  }
  const isNumbered = line === undefined && newString && hasNumberedLine(newString) && !hasNumberedLine(text)
  if (newString === undefined || found.isCut || isNumbered) return explainUnclear(text, first.start, first.end, name)

  const kinds = [...reading.kinds]
  let after = ""
  let copiedUntil = 0
  for (const place of places) {
    const carried = carry(text, place, oldString, newString)
    if (!carried) return explainUnclear(text, place.start, place.end, name)
    after += text.slice(copiedUntil, place.start) + carried.text
    copiedUntil = place.end
    kinds.push(...carried.kinds)
  }
  const outcome: Outcome = { after: () => after + text.slice(copiedUntil), kinds: kinds.length ? kinds : ["spacing"] }
  return refusePlaceholder(oldString, newString, name) ?? outcome
}
