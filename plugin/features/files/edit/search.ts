import { lineEnd, lineStart } from "../lines"
import { hasOneSpelling, tokensOf } from "./tokens"

/** The lines of the file that hold one token of the wanted text. */
export interface Lead {
  /** Which line of the wanted text has the token. */
  line: number
  /** Where those lines of the file start. */
  starts: number[]
  /** There are more such lines than were collected. */
  isCut: boolean
}

// Together these keep a search linear in the size of the file, whatever is in it.
const MAX_LEADS = 8
const MAX_LINES = 500
const MAX_EXCERPTED = 50
const SPARE_LINES = 5

export const isRare = ({ starts }: Lead): boolean => starts.length <= 20

/** Narrows a search to a few lines, so that nothing is done for each line of a large file. */
export class Search {
  private readonly found = new Map<string, number[]>()

  constructor(readonly text: string) {}

  /** Where the longest tokens of `wanted` are, the rarest first. Each takes a pass over the file. */
  leads(wanted: string[], isEnough: (leads: Lead[]) => boolean): Lead[] {
    const lines = new Map<string, number>()
    wanted.forEach((text, line) => {
      for (const token of tokensOf(text)) if (!lines.has(token)) lines.set(token, line)
    })
    const longest = [...lines].filter(([token]) => hasOneSpelling(token)).sort(([a], [b]) => b.length - a.length)
    // Text that is all punctuation can be on any line.
    const probes = longest.length ? longest.slice(0, MAX_LEADS) : [["", 0] as const]
    const leads: Lead[] = []
    for (const [token, line] of probes) {
      const starts = this.linesWith(token)
      leads.push({ line, starts, isCut: starts.length > MAX_LINES })
      if (isEnough(leads)) break
    }
    return leads.sort((a, b) => a.starts.length - b.starts.length)
  }

  private linesWith(token: string): number[] {
    const { text, found } = this
    let starts = found.get(token)
    if (starts) return starts
    found.set(token, (starts = []))
    for (let from = 0; from < text.length && starts.length <= MAX_LINES;) {
      const at = text.indexOf(token, from)
      if (at < 0) break
      starts.push(lineStart(text, at))
      from = lineEnd(text, at) + 1
    }
    return starts
  }
}

/** Where `wanted` is, exactly, up to `limit` times. Matches may overlap. */
export function occurrences(text: string, wanted: string, limit: number): number[] {
  const starts: number[] = []
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
    if (starts.push(at) >= limit) break
  }
  return starts
}

/** A stretch of whole lines, with some to spare, that holds every match of `wanted`, whatever the line endings. */
export function excerptWith(text: string, wanted: string): string | undefined {
  const lines = wanted.split("\n").map((line) => line.trim())
  // Of the longest lines, the first that is rare. A common one is given up on at once.
  for (const line of [...new Set(lines)].sort((a, b) => b.length - a.length).slice(0, MAX_LEADS)) {
    const starts = occurrences(text, line, MAX_EXCERPTED)
    const [first, last] = [starts[0], starts.at(-1)]
    if (first === undefined || last === undefined) return undefined
    if (starts.length === MAX_EXCERPTED) continue
    return text.slice(lineStart(text, first, lines.length), lineEnd(text, last, lines.length + SPARE_LINES) + 1)
  }
  return undefined
}
