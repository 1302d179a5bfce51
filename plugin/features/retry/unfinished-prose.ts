// Signs in a reply's prose that work was under way. They decide only whether the model is asked again.

/** Only a reply's last line is read, and this much of it, which bounds the time that the patterns take. */
const END_LENGTH = 600

const ENGLISH_INTENT =
  /\b(?:let me|let's|(?:i|we)(?:'ll| will| need to|'m going to| am going to))(?: (?:now|also|first|then|just|\w+ly|go ahead and))* (?:add|apply|check|continue|create|edit|examine|find|fix|implement|install|look|make the|modify|proceed|read|remove|(?:re)?run|(?:re)?write|search|start|take a look|test|try|update|verify|change|replace)\b(?!.*\b(?:later|from now on|next time|in (?:the )?future|going forward)\b)|^(?:now )?\w+ing\b.*(?:\.\.\.|…)$/i
const CHINESE_INTENT =
  /(?:[让讓]我|我[们們]?(?:[来來将將先再]|需要)|[现現]在我|接下[来來]).{0,24}(?:看|查|[读讀]|改|修|更新|添加|[创創]建|[写寫]|[运運执執]行|[测測][试試]|[实實][现現])(?![了过過])[^，]*$/
/** No English sentence ends in a comma or one of these words. */
const BROKEN_OFF =
  /(?:[,，、]|\s(?:the|an|and|or|but|because|(?:is|need|needs|have|going|want) to|(?:is|so|means) that))$/

const SENTENCE_END = /(?<=[.!…])\s+(?=\P{Ll})|(?<=[。！])(?!$)/u
const QUOTED = /`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|「[^」\n]*」/g
/** A line of code, a quotation, a table or a list. */
const NOT_PROSE = /^(?:\s*(?:```|[>|]|[-*+•]\s|\d+[.)]\s)(?!.*[:：]\W*$)|\s*>|\s{4}|\t)/

/** Whether a reply ends by saying what the model does next: with a colon, or with an English or Chinese phrase. */
export function announcesStep(reply: string): boolean {
  const sentence = lastSentence(reply)
  return /\p{L}.*[:：]$/u.test(sentence) || ENGLISH_INTENT.test(sentence) || CHINESE_INTENT.test(sentence)
}

/** Whether a reply stops in the middle of a sentence. */
export function breaksOff(reply: string): boolean {
  const sentence = lastSentence(reply)
  return sentence.length > 20 && BROKEN_OFF.test(sentence)
}

/** Without emphasis, and without code and quotations, whose words are not the model's own. */
function lastSentence(reply: string): string {
  const text = reply.trimEnd()
  const line = text.slice(text.lastIndexOf("\n") + 1)
  const isInCode = text.split("```").length % 2 === 0
  if (isInCode || NOT_PROSE.test(line)) return ""
  const words = line.slice(-END_LENGTH).replace(QUOTED, "X").replaceAll("’", "'").replaceAll("*", "")
  return words.trim().split(SENTENCE_END).at(-1) ?? ""
}
