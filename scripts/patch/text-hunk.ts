import { onlyMatch } from "./hunk-error"
import type { Hunk } from "./parse"
import { lineEndingOf } from "./rewrite"

/**
 * For files that are not TypeScript, such as snapshots. Lines match whatever their indentation,
 * and a scope is the stretch between blank lines that holds the scope's text.
 */
export function applyTextHunk(hunk: Hunk, source: string): string {
  const lines = source.split(/(?<=\n)/)
  const old = hunk.lines.filter(({ sign }) => sign !== "+")
  const isInScope = (index: number) => {
    const start = lines.findLastIndex((line, at) => at < index && !line.trim()) + 1
    const end = lines.findIndex((line, at) => at > index && !line.trim())
    const paragraph = lines.slice(start, end < 0 ? undefined : end).join("")
    return hunk.scopes.every((scope) => paragraph.includes(scope))
  }
  const starts = [...lines.keys()].filter(
    (index) => old.every(({ text }, offset) => lines[index + offset]?.trim() === text.trim()) && isInScope(index),
  )
  const start = onlyMatch(starts, (index) => index + 1)

  const ending = lineEndingOf(source)
  const matched = lines.slice(start, start + old.length)
  const indent = /^[ \t]*/.exec(matched[0] ?? "")?.[0] ?? ""
  const replaced = hunk.lines.flatMap(({ sign, text }) => {
    if (sign === "+") return (text && indent + text) + ending
    const line = matched.shift() ?? ""
    return sign === "-" ? [] : line.endsWith("\n") ? line : line + ending
  })
  return lines.toSpliced(start, old.length, ...replaced).join("")
}
