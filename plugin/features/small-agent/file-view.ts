import { wordsOf } from "../../runtime/words"
import { isProgram } from "./languages"
import { definitionsIn, outlineOf, textOf } from "./outline"

/** A file as the model gets to see it. It comes from `read`'s result, so that it holds nothing that OpenCode withholds. */
export interface FileView {
  /** With LF, and no final line break. */
  text: string
  /** `rewrite`: short enough to send back whole. `whole`: too long for that. `excerpt`: too long even to show. */
  extent: "rewrite" | "whole" | "excerpt"
  /** Instructions for the file's folder, which 1.x puts after the lines. */
  instructions: string
}

/** Sizes of a file, in characters. */
export interface Limits {
  rewrite: number
  show: number
}

/** About 200 and 600 lines. Past the first, a small model takes minutes and starts to drop lines. */
const USUAL_LIMITS: Limits = { rewrite: 8000, show: 24_000 }
const CHARACTERS_PER_TOKEN = 3
const CUT_SHORT = /^\((?:Showing lines|Output capped)|^\[Output truncated|\.\.\. \(line truncated to \d+ chars\)$/m

/** A rewritten file is in the window three times: as it was, in the reply, and in a second try. */
export function limitsFor(files: number, window = Infinity, maxTokens = Infinity): Limits {
  const room = (window * CHARACTERS_PER_TOKEN) / Math.max(files, 1)
  return {
    rewrite: Math.min(USUAL_LIMITS.rewrite, room / 4, maxTokens * CHARACTERS_PER_TOKEN),
    show: Math.min(USUAL_LIMITS.show, room / 2),
  }
}

/** `result` is that of a successful `read` from the first line on. */
export function viewOf(name: string, result: string, prompt: string, limits: Limits): FileView {
  const lines: string[] = []
  for (const line of result.split(/\r?\n/)) {
    const number = `${lines.length + 1}:`
    if (line.startsWith(number)) lines.push(line.slice(number.length + 1).replace(/\r$/, ""))
    else if (lines.length > 0) break
  }
  const text = lines.join("\n").replace(/^\uFEFF/, "")
  const instructions = /\n<\/content>\s*<system-reminder>\n([^]*)<\/system-reminder>/.exec(result)?.[1]?.trim() ?? ""
  if (CUT_SHORT.test(result) || text.length > limits.show) {
    return { text: isProgram(name) ? excerptOf(text, prompt, limits.show) : "", extent: "excerpt", instructions }
  }
  return { text, extent: text.length > limits.rewrite ? "whole" : "rewrite", instructions }
}

/** The functions and variables that the prompt names. */
function excerptOf(text: string, prompt: string, limit: number): string {
  const outline = outlineOf(text)
  const words = new Set(wordsOf(prompt))
  const named = definitionsIn(outline.units).filter(([, { kind, name }]) => kind !== "class" && words.has(name))
  const excerpt = named.map(([, unit]) => textOf(outline, unit)).join("\n\n")
  return excerpt.length > limit ? "" : excerpt
}
