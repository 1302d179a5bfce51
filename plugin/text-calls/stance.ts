import { LANGUAGES } from "./languages"

/**
 * What a text makes of a call that follows it.
 *
 * - `acts`: the call is plainly the reply's action.
 * - `shows`: it is plainly not. The reply asks, warns, quotes or gives an example, and so is an answer.
 * - `doubt`: anything else.
 */
export type Stance = "acts" | "doubt" | "shows"
export type Channel = "text" | "reasoning"

/** Reasoning that a server left in the text ends in one of these, and so does a message in Harmony. */
const THOUGHT_END =
  /<\/(?:\w+[:|])?think\w*(?::\w+)?>|<\|(?:END_THINKING|end|eom|end_message)\|>|<channel\|>|\[\/THINK\]/
const THOUGHT_START = /<(?:\w+:)?think>|\[THINK\]|<\|channel>thought/
const TOKEN = /<\|(?:channel|start)\|>\w*|<[|｜][^<>\s]{1,40}>|<(?:\w+:)?think>/g
const CODE = /```[^]*?```|`[^`\n]*`|[\w./\\-]*\w[./\\_]\w[\w./\\-]*\w/g
const SENTENCE_END = /(?<!e\.g\.|z\. ?B\.|\d\.)(?<=[.!?])\s+|(?<=[。！？])|\n/
const QUESTION = /[?？؟][\s\p{P}\p{S}\p{M}]*$|^¿/u
const FULL_STOP = /[.!。！]$/
const POINTS_AHEAD = /(?:[^.!。！]|(?:follows|below|like this|example)\.|如下。)$/i
const SENTENCES_HEEDED = 4

export function stanceOf(text: string, channel: Channel): Stance {
  const [said = "", thought = ""] = text.split(THOUGHT_END).reverse()
  const sentences = sentencesIn(said)
  const last = sentences.pop()
  if (last === undefined) return sentencesIn(thought).slice(-1).some(shows) ? "doubt" : "acts"

  const isThought = channel === "reasoning" || THOUGHT_START.test(said)
  // Reasoning speaks to nobody, so its earlier questions ask nothing of the user.
  const earlier = sentences.slice(1 - SENTENCES_HEEDED).filter((sentence) => !isThought || !QUESTION.test(sentence))
  const isStated = LANGUAGES.some(({ acts }) => acts.test(last))
  if (shows(last) || (!isStated && (quotes(last) || earlier.some(shows)))) return "shows"
  if (earlier.some(shows)) return "doubt"
  if (LANGUAGES.some(({ acts, hedges }) => acts.test(last) && !hedges.test(last))) return "acts"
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
