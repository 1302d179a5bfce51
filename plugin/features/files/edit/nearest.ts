import { wordsOf } from "../../../runtime/words"
import { lineEnd, lineStart, similarity } from "../lines"
import { isRare, type Lead, type Search } from "./search"

/** The lines of the file that are most like an `oldString` that matches nowhere. They are only shown, never edited. */
export interface Nearest {
  start: number
  end: number
  copied: string[]
  score: number
}

const MAX_CANDIDATES = 60
const MAX_SCORED_LENGTH = 4000
const MAX_MISSPELT_WORDS = 3
const MIN_SIMILARITY = 0.3

/** The parts of each name, so that `maxRetries` is like `max_retries`. */
function partsOf(text: string): string[] {
  const parts = text.slice(0, MAX_SCORED_LENGTH).match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\s!-~]/g) ?? []
  return parts.map((part) => part.toLowerCase())
}

/** Each run of three letters, so that a misspelt name is like the right one. */
function trigramsOf(text: string): string[] {
  return partsOf(text).flatMap((part) => Array.from(part.slice(2), (_, index) => part.slice(index, index + 3)))
}

export function findNearest(search: Search, copy: string): Nearest | undefined {
  const copied = copy
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split("\n")
  // Without its first letter, a part is found in either case.
  const stems = (line: string) =>
    partsOf(line)
      .map((part) => part.slice(1))
      .join(" ")
  const byWords = bestLead(search, copied, copied) ?? bestLead(search, copied, copied.map(stems))
  if (byWords || wordsOf(copy).length > MAX_MISSPELT_WORDS) return byWords
  return bestLead(
    search,
    copied,
    copied.map((line) => trigramsOf(line).join(" ")),
    trigramsOf,
  )
}

function bestLead(search: Search, copied: string[], probes: string[], split = partsOf): Nearest | undefined {
  const { text } = search
  const parts = split(copied.join("\n"))
  // One rare word may be the very one that the model got wrong.
  const isEnough = (leads: Lead[]) => leads.filter((lead) => lead.starts.length && isRare(lead)).length >= 2
  const hits = search.leads(probes, isEnough).flatMap(({ line, starts }) => starts.map((start) => ({ line, start })))
  const scored = new Set<string>()
  let best: Nearest | undefined
  for (const start of new Set(hits.slice(0, MAX_CANDIDATES).map((hit) => lineStart(text, hit.start, hit.line)))) {
    const end = lineEnd(text, start, copied.length - 1)
    const lines = text.slice(start, Math.min(end, start + MAX_SCORED_LENGTH))
    if (scored.has(lines)) continue
    scored.add(lines)
    const real = split(lines)
    // Where two candidates have the same words, prefer the one that starts with the same word.
    const score = similarity(parts, real) + (parts[0] === real[0] ? 0.01 : 0)
    if (score > (best?.score ?? MIN_SIMILARITY)) best = { start, end, copied, score }
  }
  return best
}
