import { Unreadable, without, type Tree } from "../json/tree"
import { squash } from "../rules/synonyms"
import { NAME_KEYS, WRAPPER_KEYS } from "../vocabulary"
import { BUILT_IN_TOOLS } from "../../../pipeline/built-in-tools"

const FIRST_KEYS = "name|tool|tool_?[nN]ame|function|type|id|arguments|parameters|args|action|tool_calls?|tool_call_id"

/** The beginning of JSON that may be a call. */
export const ENVELOPE = new RegExp(`(?:\\[\\s*)?\\{\\s*["']?(?:${FIRST_KEYS})["']?\\s*:`, "y")

/** The calls in `{name, arguments}`, in a list of those, or in OpenAI's `{function: {...}}` around one. */
export function envelopes(value: Tree, isMarked: boolean): { name: string; args: Tree }[] {
  if (Array.isArray(value) && value.length > 0) return value.flatMap((item) => envelopes(item, isMarked))
  if (!(value instanceof Map)) throw new Unreadable("syntax")
  const nested = value.get("tool_calls") ?? value.get("tool_call") ?? value.get("function")
  if (nested !== undefined && typeof nested !== "string") return envelopes(nested, isMarked)

  const [nameKey, name] = [...value].find(([key]) => NAME_KEYS.has(squash(key))) ?? []
  const rest = without(value, nameKey ?? "", "type", "id", "tool_call_id")
  const [key = "", only] = (rest.size === 1 && [...rest][0]) || []
  const isWrapped = only !== undefined && WRAPPER_KEYS.has(squash(key)) && !BUILT_IN_TOOLS.has(key)
  // Apertus has the tool's name as the key.
  if (nameKey === undefined && isMarked && !isWrapped && only instanceof Map) return [{ name: key, args: only }]
  // Ordinary JSON data often has a `name` or an `action` beside other members, and is no call.
  const isData = !isMarked && !isWrapped && (nameKey === "name" || nameKey === "action")
  if (typeof name !== "string" || isData) throw new Unreadable("syntax")
  return [{ name, args: isWrapped ? only : rest }]
}
