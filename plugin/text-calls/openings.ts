import { everyFormat } from "./formats"

/** How a call written as text can begin, and a pattern for what must come just before it. */
const OPENINGS: [before: string, openings: string[]][] = [
  ["", ["<|", "<｜", ...everyFormat("starts")]],
  ["\\n ?", everyFormat("lineStarts")],
  // Harmony with its tokens stripped runs straight on from the last sentence.
  ["[\\n.!?]", ["assistantcommentary", "assistantanalysis"]],
]
/** An opening is recognised by up to this many characters before it. */
export const LOOK_BEHIND = 2
const LONGEST = Math.max(...OPENINGS.flatMap(([, openings]) => openings.map((opening) => opening.length)))

// Captures stand in for look-behinds, which Bun's regular expressions interpret, several times slower.
function pattern(forms: (opening: string) => string[], end: string): RegExp {
  const escape = (text: string) => text.replace(/[[{|]/g, "\\$&")
  const choices = (openings: string[]) => [...new Set(openings.flatMap(forms))].map(escape).join("|")
  return new RegExp(OPENINGS.map(([before, openings]) => `${before}(${choices(openings)})${end}`).join("|"), "g")
}

const WHOLE = pattern((opening) => [opening], "")
const FIRST_CHARACTER = new RegExp(pattern((opening) => [opening.charAt(0)], "").source)
const PART = pattern((opening) => Array.from(opening, (_, last) => opening.slice(0, last + 1)), "$")

/** A quick test, which most pieces of prose fail. */
export function mayOpen(text: string): boolean {
  return FIRST_CHARACTER.test(text)
}

/** Where the text ends in what may be the first part of an opening. */
export function findPartialOpening(text: string, from: number): number | undefined {
  return findOpening(text, Math.max(from, text.length - LONGEST), PART)
}

export function findOpening(text: string, from: number, openings = WHOLE): number | undefined {
  openings.lastIndex = Math.max(0, from - LOOK_BEHIND)
  for (let match = openings.exec(text); match; match = openings.exec(text)) {
    const opening = match.findLast((capture) => capture !== undefined) ?? ""
    const at = openings.lastIndex - opening.length
    if (at >= from) return at
    openings.lastIndex = match.index + 1
  }
  return undefined
}
