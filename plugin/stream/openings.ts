/** How a call written as text can begin, and what must come just before it. */
const OPENINGS: [after: string, openings: string[]][] = [
  ["", "<tool_call <toolcall <TOOLCALL <tools> <function <invoke <start_function_call <minimax: <seed:".split(" ")],
  ["", ["<|", "<｜", "[TOOL_"]],
  // These are common in prose and code, so they count only where a line starts.
  ["(?<=\\n ?)", ["{", "[{", "[\n", "```", "to=", "commentary to=", "analysis to=", "assistant to="]],
  // Harmony with its tokens stripped runs straight on from the last sentence.
  ["(?<=[\\n.!?])", ["assistantcommentary", "assistantanalysis"]],
]
const LONGEST = Math.max(...OPENINGS.flatMap(([, openings]) => openings.map((opening) => opening.length)))

function pattern(forms: (opening: string) => string[]): string {
  const escape = (text: string) => text.replace(/[[{|]/g, "\\$&")
  return OPENINGS.map(
    ([after, openings]) => `${after}(?:${[...new Set(openings.flatMap(forms))].map(escape).join("|")})`,
  ).join("|")
}

const WHOLE = new RegExp(
  pattern((opening) => [opening]),
  "g",
)
const PART = new RegExp(
  `(?:${pattern((opening) => Array.from(opening, (_, last) => opening.slice(0, last + 1)))})$`,
  "g",
)
/** Every opening has one of these, or starts after one. */
const SUSPECT = /[<[\n.!?]/

/** A quick test, which most pieces of prose fail. */
export function mayOpen(text: string): boolean {
  return SUSPECT.test(text)
}

export function findOpening(text: string, from: number): number | undefined {
  WHOLE.lastIndex = from
  return WHOLE.exec(text)?.index
}

/** Where the text ends in what may be the first part of an opening. */
export function findPartialOpening(text: string, from: number): number | undefined {
  PART.lastIndex = Math.max(from, text.length - LONGEST)
  return PART.exec(text)?.index
}
