import { compare } from "../../runtime/line-diff"
import { toCrlf } from "./lines"

export const hasBareLf = (text: string): boolean => /(?:^|[^\r])\n/.test(text)

/** Gives `next`, which has LF, the line endings of `file`. A new line ends like the one that it replaces or follows. */
export function withEndingsOf(file: string, next: string): string {
  if (!hasBareLf(file)) return toCrlf(next)
  const endings = file.match(/\r?\n/g) ?? []
  const lines = next.split("\n")
  const ended = compare(file.split(/\r?\n/), lines).flatMap(({ oldStart, oldEnd, newStart, newEnd }) =>
    lines.slice(newStart, newEnd).map((line, index) => {
      if (newStart + index === lines.length - 1) return line
      const source = Math.min(oldStart + index, oldEnd - 1, endings.length - 1)
      return line + endings[Math.max(source, 0)]
    }),
  )
  return ended.join("")
}
