import { Refusal } from "./refusal"
import type { Tool } from "./tools"
import { missingKeys, soleRequired } from "./rules/rule"
import { propertyOf } from "../../runtime/json-schema"
import { isNull, same, type Members, type Tree } from "./json/tree"

const MAX_JOINED_CALLS = 64

/** The distinct calls among the values of one argument text. There is always at least one. */
export function distinctCalls(values: Tree[], tool: Tool | undefined): Tree[] {
  const schema = tool?.schema
  const [first] = values
  const isListOfCalls =
    values.length === 1 &&
    Array.isArray(first) &&
    first.length > 1 &&
    first.every((item) => item instanceof Map) &&
    !(schema && soleRequired(schema, "array"))

  const distinct: Tree[] = []
  for (const value of isListOfCalls ? first : values) {
    const isBlank = value === "" || isNull(value) || (value instanceof Map && value.size === 0)
    if (isBlank || distinct.some((each) => same(each, value))) continue
    if (distinct.push(value) > MAX_JOINED_CALLS) {
      throw new Refusal("too-large", `more than ${MAX_JOINED_CALLS} calls are joined into one. Send them separately`)
    }
  }
  if (distinct.length < 2) return [distinct[0] ?? new Map()]

  // A model may close an object too early and go on in a second one. Such pieces share no key and are incomplete.
  if (!schema || !distinct.every((value) => value instanceof Map)) return distinct
  const merged: Members = new Map(distinct.flatMap((piece) => [...piece]))
  const isDisjoint = merged.size === distinct.reduce((sum, piece) => sum + piece.size, 0)
  const isOneCall = isDisjoint && [...merged.keys()].every((key) => propertyOf(schema, key))
  return isOneCall && distinct.some((piece) => missingKeys(piece, schema).length > 0) ? [merged] : distinct
}
