import { lineNumbers, lineStart } from "../lines"
import { hasNumberedLine } from "../read-output"
import type { Refused } from "../verdict"
import { carry } from "./carry"
import { applyExact, type Applied, type Edit, type TextFile } from "./exact"
import { explainAmbiguous, explainMiss, explainUnclear } from "./explain"
import { interpretationsOf, type Interpretation } from "./interpretations"
import { findMatches, type Match } from "./matches"
import { Search } from "./search"
import { differsInSubject } from "./subject"

/** Applies an edit whose `oldString` is not in the file exactly. All texts have LF. */
export function applyLoose(edit: Required<Edit>, { text, name }: TextFile): Applied | Refused {
  // oldString may end in a line break that the file's last line lacks.
  const padding = text.endsWith("\n") ? "" : "\n"
  const search = new Search(text + padding)
  const interpretations = interpretationsOf(edit.oldString, edit.newString, text)
  for (const interpretation of interpretations) {
    const result = applyInterpretation(search, interpretation, edit.replaceAll, name)
    if (result) return padding && "after" in result ? { ...result, after: result.after.replace(/\n$/, "") } : result
  }
  return explainMiss(search, interpretations, edit.replaceAll, name)
}

function applyInterpretation(
  search: Search,
  interpretation: Interpretation,
  replaceAll: boolean,
  name: string,
): Applied | Refused | undefined {
  const { text } = search
  const { oldString, newString, line, unescaped } = interpretation
  const edit = newString === undefined ? undefined : { oldString, newString, replaceAll }
  const unclear = ({ start, end }: Pick<Match, "start" | "end">) => explainUnclear(text, start, end, name)
  // Once unescaped, the strings are an edit like any other, and an exact match wins.
  const mayBeExact = interpretation.kinds.length > 0 && line === undefined && !interpretation.isWholeLines
  const exact = edit && mayBeExact ? applyExact(edit, { text, name }) : undefined
  if (edit && exact) {
    const start = text.indexOf(oldString)
    if (differsInSubject(edit, oldString, unescaped)) return unclear({ start, end: start + oldString.length })
    return "outcome" in exact ? exact : { ...exact, kinds: interpretation.kinds }
  }

  const found = findMatches(search, oldString)
  const matches = narrow(found.matches, interpretation, text, replaceAll)
  const [first] = matches
  if (!first) return undefined
  const wrong = edit && matches.find((match) => differsInSubject(edit, match.lines.join("\n"), unescaped))
  if (wrong) return unclear(wrong)
  const overlaps = matches.some(({ start }, index) => start < (matches[index - 1]?.end ?? 0))
  if (matches.length > 1 && (!replaceAll || overlaps)) return explainAmbiguous(text, matches.map(startOf), name)
  const isNumbered = line === undefined && hasNumberedLine(newString ?? "") && ![oldString, text].some(hasNumberedLine)
  if (!edit || found.isIncomplete || isNumbered) return unclear(first)

  const kinds = [...interpretation.kinds]
  let after = ""
  let copiedUntil = 0
  for (const match of matches) {
    const carried = carry({ text, name }, match, edit)
    if (!carried) return unclear(match)
    after += text.slice(copiedUntil, match.start) + carried.text
    copiedUntil = match.end
    kinds.push(...carried.kinds)
  }
  return { after: after + text.slice(copiedUntil), kinds: kinds.length ? kinds : ["spacing"] }
}

const startOf = ({ start }: Match): number => start

/** Drops the matches that contradict what was taken off `oldString`: blank edges, or read's line numbers. */
function narrow(
  all: Match[],
  { oldString, line, isWholeLines }: Interpretation,
  text: string,
  replaceAll: boolean,
): Match[] {
  if (isWholeLines) return all.filter(({ startsLine, endsLine }) => startsLine && endsLine)
  if (line === undefined) return all
  // A number precedes a whole line, and tells equal lines apart.
  const matches = all.filter(({ start }) => start === lineStart(text, start) || oldString.includes("\n"))
  const numbers = lineNumbers(text, matches.map(startOf))
  const numbered = matches.filter((_, index) => numbers[index] === line)
  return numbered.length === 1 && !replaceAll ? numbered : matches
}
