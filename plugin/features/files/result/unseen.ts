import { wordsOf } from "../../../runtime/words"
import { similarity } from "../lines"
import { keyOf, keysOf, type SeenLines } from "../seen-lines"
import type { Finding } from "../verdict"
import type { FileChange } from "./change"

/** Each comparison with a whole text costs a pass over it. */
const MAX_COMPARED = 200

/** Finds a write that is based on what the model has seen of a file, and would undo what it has not seen. */
export function findUnseenLoss({ name, before, after }: FileChange, seen: SeenLines): Finding | undefined {
  const [current, sent] = [keysOf(before), keysOf(after)]
  const dropped = [...current].filter((key) => !seen.keys.has(key) && !sent.has(key))
  const restored = [...sent].filter((key) => seen.keys.has(key) && !current.has(key))
  if (!dropped.length && !restored.length) return undefined

  // A formatter may have split or joined lines, which changes no text.
  const [seenText, currentText] = [[...seen.keys].join(""), [...current].join("")]
  const isMissingFrom = (text: string) => (key: string) => !text.includes(key)
  const lost = dropped.slice(0, MAX_COMPARED).find(isMissingFrom(seenText))
  if (lost === undefined && !restored.slice(0, MAX_COMPARED).some(isMissingFrom(currentText))) return undefined
  if (!isBasedOn(seen.keys, sent)) return undefined

  if (seen.wasWhole || restored.length) {
    const evidence =
      `${name} has changed since you last saw it, and this write would undo that change, which may be the user's. ` +
      "Read the file again, then use the edit tool for your own change."
    return { kind: "stale", evidence }
  }
  const line = before.split("\n").findIndex((each) => keyOf(each) === lost) + 1
  const evidence =
    `You have read only part of ${name}, and write replaces the whole file, so lines that you have not seen would be ` +
    `lost, starting at line ${line}. Use the edit tool for the lines that change.`
  return { kind: "unread", evidence }
}

/** A write with mostly new content is a deliberate rewrite, whatever the file holds. */
function isBasedOn(seen: Set<string>, sent: Set<string>): boolean {
  const withWords = (keys: Set<string>) => [...keys].filter((key) => /[\p{L}\p{N}]/u.test(key))
  const [old, next] = [withWords(seen), withWords(sent)]
  const kept = next.filter((key) => seen.has(key)).length
  if (kept > 0 && kept * 2 >= Math.min(old.length, next.length)) return true
  return similarity(wordsOf(old.join("\n")), wordsOf(next.join("\n"))) >= 0.5
}
