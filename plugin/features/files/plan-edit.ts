import { applyExact, type Edit, type TextFile } from "./edit/exact"
import { exactEdit, trimmedEdit, type Replacement } from "./edit/hand-over"
import { applyLoose } from "./edit/loose"
import { hasBareLf, withEndingsOf } from "./line-endings"
import { toCrlf, toLf } from "./lines"
import { refused, type Refused, type RepairKind } from "./verdict"

/** Where the host's edit tool departs from a literal replacement. */
export interface EditQuirks {
  /** With `replaceAll`, `$$` and `$&` in the new text are patterns. */
  expandsDollars: boolean
  /** In a file with any CRLF, both strings get CRLF throughout. */
  forcesCrlf: boolean
}

/** What an edit or a write will do to its file. */
export interface Planned {
  /** The file's text before and after, with LF. */
  before: string
  after: string
  /** Empty if the call runs as it was sent. */
  kinds: RepairKind[]
  /** The arguments that the repairs replace. */
  repairs?: Record<string, unknown>
  /** The final text with its line endings, if the tool cannot be made to leave the right ones. */
  endings?: string
}

const DOLLAR_PATTERN = /\$[$&`']/
/** How much longer than the model's own edit a repaired one may be. It can end up in the history, and cost context. */
const MAX_GROWTH = 32_000

/** Works out what an edit means, and how to make OpenCode do exactly that. Undefined leaves the edit to OpenCode. */
export function planEdit(edit: Edit, file: TextFile, quirks: EditQuirks): Planned | Refused | undefined {
  const hasBom = edit.oldString.startsWith("\uFEFF") && !file.text.includes("\uFEFF")
  const clean = (text: string) => toLf(hasBom ? text.replace(/^\uFEFF/, "") : text)
  const [oldString, newString] = [clean(edit.oldString), clean(edit.newString)]
  // OpenCode rejects both of these itself, except that 2.x uses the second to convert line endings.
  if (!oldString || oldString.replaceAll("\r", "") === newString.replaceAll("\r", "")) return undefined

  const { name } = file
  const before = toLf(file.text)
  const plain = { oldString, newString, replaceAll: edit.replaceAll === true }
  const applied = applyExact(plain, { name, text: before }) ?? applyLoose(plain, { name, text: before })
  if ("outcome" in applied) return applied

  const { after, kinds } = applied
  const asSent = { before, after, kinds: [] }
  if (hasBom && !kinds.length) kinds.push("literal")
  if (quirks.expandsDollars && plain.replaceAll && DOLLAR_PATTERN.test(newString)) kinds.push("literal")
  const spansLines = kinds.length > 0 || oldString.includes("\n") || newString.includes("\n")
  const isMixed = quirks.forcesCrlf && spansLines && before.length < file.text.length && hasBareLf(file.text)
  if (!kinds.length && !isMixed) return asSent
  if (after === before)
    return refused("already-applied", `Nothing was changed: ${name} already reads as newString does.`)

  const endings = isMixed ? withEndingsOf(file.text, after) : undefined
  const keepsEndings = (each: Replacement) =>
    !isMixed || file.text.split(toCrlf(each.oldString)).join(toCrlf(each.newString)) === endings
  if (!kinds.length && keepsEndings(plain)) return asSent
  const replacement = isMixed ? trimmedEdit(before, after) : exactEdit(before, after)
  if (!replacement) {
    const message = "Nothing was changed: the file mixes CRLF and LF, which edit cannot keep here. Use write."
    return refused("mixed-endings", message)
  }
  if (replacement.oldString.length > oldString.length * 2 + MAX_GROWTH) {
    const message =
      `Nothing was changed: this edit cannot be made safely across so much of ${name} at once. ` +
      "Edit each place by itself, with oldString copied exactly and without replaceAll."
    return kinds.length ? refused("literal", message) : asSent
  }
  return {
    before,
    after,
    kinds: [...new Set<RepairKind>(isMixed ? [...kinds, "mixed-endings"] : kinds)],
    repairs: { ...replacement, ...(plain.replaceAll && { replaceAll: false }) },
    endings: keepsEndings(replacement) ? undefined : endings,
  }
}
