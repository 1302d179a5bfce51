import type { Edit } from "../edit/exact"
import { isBlank } from "../lines"
import type { SeenLines } from "../seen-lines"
import type { Finding } from "../verdict"
import type { FileChange } from "./change"
import { findDebris } from "./debris"
import { findInsideNames, findLostIndent } from "./exact-edits"
import { findFragment } from "./fragment"
import { findPlaceholder, findAnyPlaceholder } from "./placeholders"
import { findUnseenLoss } from "./unseen"
import { findDiff, findEscapedBreaks, findFence, findReadOutput } from "./wrapping"

/** How a change was made. */
export interface Circumstances {
  /** The call replaces the whole file, as write does. */
  isWhole: boolean
  /** The call is this edit. */
  edit?: Edit
  /** The file exists but may not be read, so the change holds only the call's own texts. */
  isHidden?: boolean
  seen?: SeenLines
}

const EMPTIED: Finding = {
  kind: "empty",
  isCertain: true,
  evidence:
    "The content is empty, and would erase the file. Send the whole text. " +
    "To empty the file on purpose, edit it with all its text as oldString, or use the shell.",
}

export function wouldDestroyEncoding(name: string): Finding {
  const evidence =
    `${name} is not UTF-8 (it may be Latin-1 or GBK), and this tool would destroy its non-ASCII characters. ` +
    "Make the change with a shell command that keeps the bytes, such as LC_ALL=C sed, " +
    "or ask the user whether to convert the file to UTF-8 with iconv."
  return { kind: "encoding", evidence, isCertain: true }
}

/** Everything but the syntax that makes a change look like damage, the most specific first. */
export function checkResult(change: FileChange, { isWhole, edit, isHidden, seen }: Circumstances): Finding[] {
  const replacesFile = isWhole && (isHidden || !isBlank(change.before))
  if (replacesFile && isBlank(change.after)) return [EMPTIED]
  const findings = [
    replacesFile && isHidden ? findAnyPlaceholder(change) : findPlaceholder(change),
    findDebris(change),
    findFence(change) ??
      findEscapedBreaks(change) ??
      findReadOutput(change, seen?.wasRead ?? false) ??
      findDiff(change),
    edit && (findInsideNames(edit, change) ?? findLostIndent(edit, change)),
    replacesFile ? ((seen && findUnseenLoss(change, seen)) ?? findFragment(change)) : undefined,
  ]
  return findings.filter((finding) => finding !== undefined)
}
