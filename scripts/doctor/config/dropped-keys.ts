import { isRecord, type Path } from "../../../plugin/runtime/json-schema"
import type { Fields } from "../effective"
import { pathsIn, valueAt } from "./fault"

/** OpenCode uses these keys but does not print them back. It moves the first three to tui.json. */
const NEVER_PRINTED = ["theme", "keybinds", "tui", "status"]

/**
 * The keys that are missing when OpenCode prints a config back, as a misspelt one is.
 * It also renames and restructures, so a key counts only when none of the words under it came back either.
 */
export function droppedKeys(config: Fields, echo: Fields): Path[] {
  const [given, returned] = [countWords(config), countWords(echo)]
  const lost = (word: string) => (given.get(word) ?? 0) - (returned.get(word) ?? 0)
  const wordsAt = (at: Path) => [...countWords(valueAt(config, at)).keys()]
  const suspects = pathsIn(config).filter((at) => {
    const [first = "", ...rest] = at
    const echoed = [first === "provider" && !("provider" in echo) ? "providers" : first, ...rest]
    if (valueAt(echo, echoed) !== undefined || !isRecord(valueAt(echo, echoed.slice(0, -1)))) return false
    const key = at.at(-1)
    // Keys such as "//" and "_comment" are meant to be ignored.
    if (typeof key !== "string" || !/^[a-z]/i.test(key) || NEVER_PRINTED.includes(key)) return false
    return leavesOf(valueAt(config, at)).length > 0 && wordsAt(at).every((word) => lost(word) > 0)
  })
  // If two suspects share a word that came back once, either could be its source, so neither is reported.
  const suspected = countWords(suspects.map((at) => valueAt(config, at)))
  return suspects.filter((at) => wordsAt(at).every((word) => lost(word) >= (suspected.get(word) ?? 0)))
}

/** The numbers and words in a value. Booleans are left out, because OpenCode may print them back in another form. */
function leavesOf(value: unknown): unknown[] {
  const members = [value, ...pathsIn(value).map((at) => valueAt(value, at))]
  return members.filter((each) => typeof each === "number" || (typeof each === "string" && /\w/.test(each)))
}

function countWords(value: unknown): Map<string, number> {
  const counts = new Map<string, number>()
  for (const word of JSON.stringify(value).match(/\w+/g) ?? []) counts.set(word, (counts.get(word) ?? 0) + 1)
  return counts
}
