/**
 * A number, boolean or null, with the spelling it arrived in. The spelling is unknown once OpenCode has parsed the
 * call.
 */
export class Literal {
  constructor(
    readonly value: number | boolean | null,
    readonly spelling?: string,
  ) {}
}

/** JSON with nothing lost: a `Map` keeps the order of every key, and treats `__proto__` as any other. */
export type Tree = string | Literal | Tree[] | Members
export type Members = Map<string, Tree>

export const MAX_DEPTH = 64
export const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/

/** Thrown for text that is broken or could mean two things. `key` is the member in which that was found. */
export class Unreadable extends Error {
  constructor(
    readonly reason: "open" | "syntax" | "trailing" | "escapes" | "repeated-key" | "depth",
    readonly key?: string,
  ) {
    super(reason)
  }
}

export function isNull(tree: Tree | undefined): boolean {
  return tree instanceof Literal && tree.value === null
}

export function fromPlain(value: unknown, depth = 0): Tree {
  if (typeof value === "string") return value
  if (typeof value !== "object" || value === null) return new Literal((value ?? null) as Literal["value"])
  if (depth >= MAX_DEPTH) throw new Unreadable("depth")
  if (Array.isArray(value)) return value.map((item) => fromPlain(item, depth + 1))
  // A call that OpenCode makes itself can have members that are `undefined`.
  const members = Object.entries(value).filter(([, member]) => member !== undefined)
  return new Map(members.map(([key, member]) => [key, fromPlain(member, depth + 1)]))
}

export function toPlain(tree: Tree): unknown {
  if (typeof tree === "string") return tree
  if (tree instanceof Literal) return tree.value
  if (Array.isArray(tree)) return tree.map(toPlain)
  return Object.fromEntries([...tree].map(([key, member]) => [key, toPlain(member)]))
}

/** Laid out as `JSON.stringify` would, with each number as it was spelled. */
export function toJson(tree: Tree, indent = "", margin = "\n"): string {
  if (typeof tree === "string") return JSON.stringify(tree)
  if (tree instanceof Literal) {
    return typeof tree.value === "number" && tree.spelling ? tree.spelling : JSON.stringify(tree.value)
  }
  const inner = margin + indent
  const colon = indent ? ": " : ":"
  const parts = Array.isArray(tree)
    ? tree.map((item) => toJson(item, indent, inner))
    : [...tree].map(([key, member]) => JSON.stringify(key) + colon + toJson(member, indent, inner))
  const body = indent && parts.length ? inner + parts.join(`,${inner}`) + margin : parts.join(",")
  return Array.isArray(tree) ? `[${body}]` : `{${body}}`
}

/** Equal as data: the order of keys does not count. */
export function same(a: Tree | undefined, b: Tree | undefined): boolean {
  if (a instanceof Literal && b instanceof Literal) return toJson(a) === toJson(b)
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => same(item, b[at]))
  if (a instanceof Map && b instanceof Map) return a.size === b.size && [...a].every(([key, x]) => same(x, b.get(key)))
  return a === b
}

export function without(members: Members, ...keys: string[]): Members {
  const rest = new Map(members)
  for (const key of keys) rest.delete(key)
  return rest
}
