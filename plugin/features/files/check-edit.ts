import type { TextFile } from "./check-write"
import { hasNumberedLine } from "./content/read-output"
import { applyExact, type Edit } from "./edit/exact"
import { exactEdit, trimmedEdit, type Replacement } from "./edit/hand-over"
import { applyLoose } from "./edit/loose"
import { excerptWith } from "./edit/search"
import { hasBareLf, withEndingsOf } from "./line-endings"
import { hasCrlf, toCrlf, toLf } from "./lines"
import { refused, UNCHANGED, type MendKind, type Verdict } from "./verdict"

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

const DOLLAR_PATTERN = /\$[$&`']/
/** How much more than the model sent may be handed over. It can end up in the history, and so in the context. */
const MAX_GROWTH = 32_000

export function checkEdit(edit: Edit, file: TextFile, quirks: EditQuirks): EditVerdict {
  // Most edits are exact, and the lines around the match are enough to tell. Line numbers need the whole file.
  const text = hasNumberedLine(edit.newString) ? undefined : excerptWith(file.text, toLf(edit.oldString))
  const isLikeFile = text !== undefined && hasCrlf(text) === hasCrlf(file.text)
  if (isLikeFile && checkAgainst(edit, { ...file, text }, quirks).outcome === "unchanged") return UNCHANGED
  return checkAgainst(edit, file, quirks)
}

function checkAgainst(edit: Edit, file: TextFile, quirks: EditQuirks): EditVerdict {
  const hasBom = edit.oldString.startsWith("\uFEFF") && !file.text.includes("\uFEFF")
  const clean = (text: string) => toLf(hasBom ? text.replace(/^\uFEFF/, "") : text)
  const [oldString, newString] = [clean(edit.oldString), clean(edit.newString)]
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
