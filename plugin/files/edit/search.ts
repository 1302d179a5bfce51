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

/** Narrows a search to a few lines, so that nothing is done for each line of a large file. */
export class Search {
  private readonly found = new Map<string, number[]>()

  constructor(readonly text: string) {}

  /** Where the longest tokens of `wanted` are, the rarest first. */
  leads(wanted: string[]): Lead[] {
    const lines = new Map<string, number>()
    wanted.forEach((text, line) => {
      for (const token of tokensOf(text)) if (!lines.has(token)) lines.set(token, line)
    })
    const longest = [...lines].filter(([token]) => hasOneSpelling(token)).sort(([a], [b]) => b.length - a.length)
    // Text that is all punctuation can be on any line.
    const probes = longest.length ? longest.slice(0, MAX_LEADS) : [["", 0] as const]
    const leads = probes.map(([token, line]) => {
      const starts = this.linesWith(token)
      return { line, starts, isCut: starts.length > MAX_LINES }
    })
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
