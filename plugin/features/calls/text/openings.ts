import { NAMESPACE } from "../json/tagged-arguments"
import { everyFormat } from "./formats"

/** Patterns for one way in which a call can begin. */
interface Opening {
  /** What must come just before it. */
  before: string
  first: string
  whole: string
  /** Any first part of it. */
  part: string
}

function literals(before: string, texts: string[]): Opening {
  const choices = (forms: string[]) => [...new Set(forms)].map((form) => form.replace(/[[\]{|]/g, "\\$&")).join("|")
  const parts = texts.flatMap((text) => Array.from(text, (_, last) => text.slice(0, last + 1)))
  return { before, first: choices(texts.map((text) => text.charAt(0))), whole: choices(texts), part: choices(parts) }
}

const LINE_START = "\\n ?"
const OPENINGS: Opening[] = [
  {
    before: "",
    first: "<",
    whole: `<(?:[｜|]|${NAMESPACE}(?:tool|TOOL|function|invoke|parameter[= ]|(?:arg|param)_key))`,
    part: "<[\\w:|]{0,32}",
  },
  literals("", everyFormat("starts")),
  literals(LINE_START, everyFormat("lineStarts")),
  // A list of Python calls.
  { before: LINE_START, first: "\\[", whole: "\\[[\\w.]{1,64}\\(", part: "\\[[\\w.]{0,64}" },
  // Harmony with its tokens stripped runs straight on from the last sentence.
  literals("[\\n.!?]", ["assistantcommentary", "assistantanalysis"]),
]
/** An opening is recognised by up to this many characters before it. */
export const LOOK_BEHIND = 2
const LONGEST = 66

// Capture groups are used instead of look-behinds, which make Bun's regular expressions several times slower.
function pattern(form: keyof Opening, end: string): string {
  return OPENINGS.map((opening) => `${opening.before}(${opening[form]})${end}`).join("|")
}

const WHOLE = new RegExp(pattern("whole", ""), "g")
const FIRST_CHARACTER = new RegExp(pattern("first", ""))
const PART = new RegExp(pattern("part", "$"), "g")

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
