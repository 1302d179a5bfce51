import { LANGUAGES, onlyLooks } from "./languages"
import { THOUGHT_END, THOUGHT_START } from "./thoughts"

/**
 * What a text makes of a call that follows it.
 *
 * - `acts`: the call is plainly the reply's action.
 * - `looks`: the same, but the text promises no change.
 * - `shows`: it is plainly not. The reply asks, warns, quotes or gives an example, and so is an answer.
 * - `hedges`: it states no step, and negates, supposes or speaks to the reader. It may well be an answer.
 * - `doubt`: anything else.
 */
export type Stance = "acts" | "looks" | "hedges" | "doubt" | "shows"
export type Channel = "text" | "reasoning"

const TOKEN = /<\|(?:channel|start)\|>\w*|<[|｜][^<>\s]{1,40}>|<(?:\w+:)?think>/g
const CODE = /```[^]*?```|`[^`\n]*`|[\w./\\-]*\w[./\\_]\w[\w./\\-]*\w/g
const SENTENCE_END = /(?<!e\.g\.|z\. ?B\.|\d\.)(?<=[.!?])\s+|(?<=[。！？])|\n/
const QUESTION = /[?？؟][\s\p{P}\p{S}\p{M}]*$|^¿/u
const FULL_STOP = /[.!。！]$/
const POINTS_AHEAD = /(?:[^.!。！]|(?:follows|below|like this|example)\.|如下。)$/i
/** A question that the writer goes on to answer. */
const WONDERS = /^(?:so |but )?(?:why|what|where|how)\b(?!.*\b(?:you|I|we)\b)/i
const FORBIDS = /[❌✗✘🚫⛔⚠]/u
const REPORTS = /\b(?:says|said|wrote|injected|quot\w+)\b|[:：]$/i
const SENTENCES_HEEDED = 4

export function stanceOf(text: string, channel: Channel): Stance {
  const [said = "", thought = ""] = text.split(THOUGHT_END).reverse()
  const sentences = sentencesIn(said)
  const last = sentences.pop()
  if (last === undefined) {
    if (FORBIDS.test(said)) return "shows"
    return said.replace(TOKEN, "").trim() || sentencesIn(thought).slice(-1).some(shows) ? "doubt" : "acts"
  }

  const isThought = channel === "reasoning" || THOUGHT_START.test(said)
  // Reasoning speaks to nobody, so its earlier questions ask nothing of the user.
  const isMusing = (sentence: string) => QUESTION.test(sentence) && (isThought || WONDERS.test(sentence))
  const earlier = sentences.slice(1 - SENTENCES_HEEDED).filter((sentence) => !isMusing(sentence))
  const isStated = LANGUAGES.some(({ acts }) => acts.test(last))
  if (shows(last) || (!isStated && (quotes(last) || earlier.some(shows)))) return "shows"
  // After "The log says:", even a stated step may be somebody else's.
  if (earlier.some(shows) || (!isThought && REPORTS.test(earlier.at(-1) ?? ""))) return "doubt"
  if (LANGUAGES.some(({ acts, hedges }) => acts.test(last) && !hedges.test(last))) {
    return onlyLooks(last) ? "looks" : "acts"
  }
  if (!isStated && !isThought && hedges(last)) return "hedges"
  // A finished thought does not lead up to an exhibit, as a colon may. And an exhibit is set off from its sentence.
  const isNoExhibit = isThought || /[.!]$/.test(said)
  return isNoExhibit && FULL_STOP.test(last) && !hedges(last) ? "acts" : "doubt"
}

/** Whether the prose after some markup speaks about it, or to the reader. */
export function comments(text: string): boolean {
  return sentencesIn(text).some((sentence) => shows(sentence) || hedges(sentence) || quotes(`${sentence}:`))
}

/** Code, file names and Markdown say nothing of what the writer means to do. */
function sentencesIn(text: string): string[] {
  const plain = text.replace(TOKEN, "\n").replace(CODE, "X").replaceAll("’", "'").replaceAll("*", "")
  return plain
    .split(SENTENCE_END)
    .map((sentence) => sentence.replace(/^[\s#\d.)\p{So}\p{M}-]+/u, "").trim())
    .filter(Boolean)
}

function shows(sentence: string): boolean {
  return QUESTION.test(sentence) || LANGUAGES.some((language) => language.shows.test(sentence))
}

function quotes(sentence: string): boolean {
  return POINTS_AHEAD.test(sentence) && LANGUAGES.some((language) => language.quotes.test(sentence))
}

function hedges(sentence: string): boolean {
  return LANGUAGES.some((language) => language.hedges.test(sentence))
}
