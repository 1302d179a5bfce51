import { MAX_DEPTH, type Members, type Tree } from "../json/tree"
import { propertyOf } from "../../../runtime/json-schema"
import { misplacedKeys, wants, type Rule } from "./rule"

const PATH = /^[\w-]+(?:\.[\w-]+|\[[\w-]+\])+$/

type Leaf = { steps: string[]; value: Tree }

/** `todos[0].content`, `todos.0.content` and `todos[0][content]` become the list or object that they spell out. */
export const unflattenKeys: Rule = (value, site) => {
  if (!(value instanceof Map)) return undefined
  const flattened = misplacedKeys(value, site).filter((key) => {
    const [root = ""] = stepsOf(key)
    return PATH.test(key) && !value.has(root) && wants(propertyOf(site.schema, root) ?? {}, "array", "object")
  })
  const leaves = flattened.map((key) => ({ steps: stepsOf(key), value: value.get(key) as Tree }))
  const nested = leaves.length > 0 ? nest(leaves, 0) : undefined
  if (!(nested instanceof Map)) return undefined
  const taken = new Set(flattened)
  return new Map([...value].filter(([key]) => !taken.has(key)).concat([...nested]))
}

function stepsOf(key: string): string[] {
  return key.split(/[.[\]]+/, MAX_DEPTH + 1).filter(Boolean)
}

/** Gives `undefined` when two keys name the same member, or when a list has a gap and so may have lost an item. */
function nest(leaves: Leaf[], depth: number): Tree | undefined {
  if (leaves.some(({ steps }) => steps.length === depth)) return leaves.length === 1 ? leaves[0]?.value : undefined
  if (depth === MAX_DEPTH) return undefined
  const groups = new Map<string, Leaf[]>()
  for (const leaf of leaves) {
    const step = leaf.steps[depth] ?? ""
    if (!groups.has(step)) groups.set(step, [])
    groups.get(step)?.push(leaf)
  }
  const members: Members = new Map()
  for (const [step, group] of groups) {
    const member = nest(group, depth + 1)
    if (member === undefined) return undefined
    members.set(step, member)
  }
  if (![...members.keys()].some((step) => /^\d+$/.test(step))) return members
  const items = Array.from(members, (_, index) => members.get(String(index)))
  return items.every((item) => item !== undefined) ? items : undefined
}
