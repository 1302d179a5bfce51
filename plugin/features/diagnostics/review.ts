import { wordsOf } from "../../runtime/words"
import type { Baseline } from "./baselines"
import { sourceOf } from "./files"
import type { LspError } from "./format"
import { mapLines, Touch, type LineMap } from "./line-map"
import { match } from "./match"

/** What a tool call did to one file. */
export interface Edit {
  file: string
  /** What OpenCode's header calls the file. */
  label: string
  /** The text before the call: "" for a new file, `undefined` if it is not known. */
  before: string | undefined
  movedFrom?: string
  deleted?: boolean
  /** Another call of the same reply changes this file too. */
  racing?: boolean
}

/** An error that the model has yet to see. */
export interface Unseen {
  error: LspError
  /** Lower is shown first. */
  rank: number
  /** It may be older than the session, so it counts as seen once it has been written to a spill file. */
  inherited: boolean
}

export interface Review {
  unseen: Unseen[]
  /** The baseline to keep, given the errors that the model must still be shown. */
  next(pending: Set<LspError>): Baseline | undefined
}

const IN_OTHER_FILE = Touch.untouched + 1

/** Sorts one file's errors into seen and unseen. Without `edit`, the call did not change the file. */
export function review(errors: LspError[], text: string | undefined, baseline?: Baseline, edit?: Edit): Review {
  const sinceReport = mapLines(baseline?.text, text)
  const before = edit?.before ?? baseline?.text
  const sinceCall = !edit || before === baseline?.text ? sinceReport : mapLines(before, text)
  const lacksText = text === undefined || baseline?.text === undefined
  const { earlier, isStale } = match(baseline?.errors ?? [], errors, sinceReport, lacksText || edit?.racing === true)
  const isInherited = baseline?.isUnconfirmed ? unrelatedTo(sinceReport) : () => !baseline

  const unseen = errors
    .filter((error) => !earlier.get(error)?.seen)
    .map((error) => {
      const nearness = edit ? sinceCall.touchOf(error.line) : IN_OTHER_FILE
      // At the same nearness, errors that this call caused come before those left from earlier calls.
      return { error, rank: 2 * nearness + Number(earlier.has(error)), inherited: isInherited(error) }
    })
  return {
    unseen,
    next(pending) {
      if (isStale && !lacksText) return baseline
      return { text, errors: errors.map((error) => ({ ...error, seen: !pending.has(error) })), isUnconfirmed: false }
    },
  }
}

/**
 * The review of an empty list. `warm` says that the file's server has reported an error before, so it has started.
 *
 * A cold server's empty list cannot be told from a clean file, so the next list counts as a first report. If the file
 * was clean and that edit broke distant lines without removing a name, the errors past the cap are spilled only once.
 * An empty list after a report is believed: old errors that come back are shown again.
 */
export function reviewClean(warm: boolean, baseline: Baseline | undefined, edit: Edit): Review {
  const isUnconfirmed = !warm && !baseline && edit.before !== ""
  return {
    unseen: [],
    next: () => ({ text: isUnconfirmed ? sourceOf(edit.file) : undefined, errors: [], isUnconfirmed }),
  }
}

/** Whether an error is neither on a line that was written nor about a name that was removed. */
function unrelatedTo(lines: LineMap): (error: LspError) => boolean {
  const lost = lines.lostWords()
  return ({ line, message }) =>
    lines.touchOf(line) !== Touch.written && !wordsOf(message).some((word) => lost.has(word))
}
