import { AFTERTHOUGHT, LANGUAGES, LOOK_FIRST, type Phrases } from "./step-phrases"

/** Only a reply's end is read, which also bounds the time that the patterns take. */
const END_LENGTH = 1_500
/** A question or a request for approval this near the end is what the reply waits for. */
const QUESTION_REACH = 300
/** A longer reply is an answer in itself, unless it ends on a clear announcement. */
const SHORT_REPLY = 400

const QUESTION = /[?？](?=[\s*_)）]|$)|？/
const SENTENCE_END = /(?<=[.!…])\s+(?=\P{Ll})|(?<=[。！])/u
const LIST_ITEM = /^\s*(?:[-*+•]|\d+[.)、])\s/
const COMMAND_BLOCK = /\n```(?:bash|sh|shell|zsh|powershell)\n.+\n```$/
const QUOTED = /`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|「[^」\n]*」|«[^»\n]*»/g

/** Whether a reply with no call says that the model acts next, and stops there. In doubt, it does not. */
export function announcesStep(reply: string, userMessage: string): boolean {
  const text = reply.trim()
  const ending = endingOf(text)
  if (!ending) return false
  const { paragraph, sentence, dangles } = ending
  if (says("handover", sentence) || userMessage.includes(text)) return false
  // Nothing follows the colon, in whatever language. What the model meant to put there was the call.
  if (dangles) return true
  if (ending.asks || paragraph.some((each) => says("handover", each))) return false

  const request = plain(userMessage.slice(0, END_LENGTH) + "\n" + userMessage.slice(END_LENGTH).slice(-END_LENGTH))
  const short = text.length <= SHORT_REPLY
  if (says("wordsOnly", request)) return short && LOOK_FIRST.test(sentence)
  const mayBeAnswer = !short || QUESTION.test(request)
  if (ending.introduces) return !mayBeAnswer && says("intent", sentence)
  return says("intent", sentence) || (!mayBeAnswer && says("terse", sentence))
}

interface Ending {
  /** The sentences of the last line of prose, and of any list that it introduces. */
  paragraph: string[]
  /** The sentence that would be the announcement. */
  sentence: string
  /** It ends in a colon, and so does the reply. */
  dangles: boolean
  /** A list of steps follows it, or a command that was shown and not run. */
  introduces: boolean
  /** There is a question near the end. */
  asks: boolean
}

function endingOf(text: string): Ending | undefined {
  const end = text.slice(-END_LENGTH).replaceAll("\r", "")
  const prose = end.replace(COMMAND_BLOCK, "")
  const lines = prose.split("\n").filter((line) => line.trim())
  const last = lines.findLastIndex((line) => !LIST_ITEM.test(line) || /[:：]$/.test(line))
  const line = lines[last]
  const insideCode = text.split("```").length % 2 === 0
  if (line === undefined || insideCode || /^(?:\s*(?:```|[>|])|\s{4}|\t)/.test(line)) return undefined

  const sentences = plain(line).split(SENTENCE_END)
  while (sentences.length > 1 && AFTERTHOUGHT.test(sentences.at(-1)!)) sentences.pop()
  const sentence = sentences.at(-1)!
  const items = lines.slice(last + 1).map(plain)
  const introduces = items.length > 0 || prose !== end
  return {
    paragraph: [...sentences, ...items],
    sentence,
    dangles: !introduces && /[:：]$/.test(sentence) && /\p{L}/u.test(sentence),
    introduces,
    asks: QUESTION.test(plain(prose).slice(-QUESTION_REACH)),
  }
}

/** Without emphasis, and without code and quotations, whose words are not the writer's own. */
function plain(text: string): string {
  return text.replace(QUOTED, "X").replaceAll("’", "'").replaceAll("*", "").trim()
}

function says(kind: keyof Phrases, text: string): boolean {
  return LANGUAGES.some((language) => language[kind]?.test(text))
}
