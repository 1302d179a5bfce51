import type { Scanner } from "../json/scanner"
import { addMember } from "../json/tagged-arguments"
import { MAX_DEPTH, Unreadable, type Members, type Tree } from "../json/tree"
import { mayHoldFileText } from "../vocabulary"

/** MiniMax M3 puts this before every tag. */
export const MARKER = "\\]<\\]minimax\\[>\\["
const ELEMENT = new RegExp(`(${MARKER})?<([A-Za-z_$][\\w.$-]{0,127})>`, "y")
const NEXT_MARKER = new RegExp(MARKER, "g")

export function seesElements(scanner: Scanner): boolean {
  return scanner.peek() !== "" && scanner.sees(ELEMENT)
}

/** Reads arguments written as `<key>value</key>`. They can nest only with MiniMax's marker, which tells tags from text. */
export function readElements(scanner: Scanner): Members {
  return toMembers(readChildren(scanner, 0))
}

function readChildren(scanner: Scanner, depth: number): [string, Tree][] {
  if (depth > MAX_DEPTH) throw new Unreadable("depth")
  const children: [string, Tree][] = []
  while (seesElements(scanner)) {
    const [, marker = "", key = ""] = scanner.take(ELEMENT) ?? []
    const close = `${marker}</${key}>`
    const start = scanner.at
    const end = marker ? (scanner.take(NEXT_MARKER)?.index ?? -1) : scanner.text.indexOf(close, start)
    if (end < 0) throw new Unreadable("open", key)
    scanner.at = end
    const text = scanner.text.slice(start, end)
    // No template says whether a leading line break or a CDATA wrapper is part of the value, so we do not guess.
    const isUnclear = /^\s*<!\[CDATA\[/.test(text) || (/^\r?\n/.test(text) && mayHoldFileText(key))
    if (isUnclear && !marker) throw new Unreadable("syntax", key)
    const inner = marker && text.trim() === "" ? readChildren(scanner, depth + 1) : []
    if (!scanner.text.startsWith(close, scanner.at)) throw new Unreadable("syntax", key)
    scanner.at += close.length
    const isList = inner.every(([name]) => name === "item")
    children.push([key, inner.length === 0 ? text : isList ? inner.map(([, item]) => item) : toMembers(inner)])
  }
  return children
}

function toMembers(children: [string, Tree][]): Members {
  const members: Members = new Map()
  for (const [key, value] of children) addMember(members, key, value)
  return members
}
