/** Reasoning that a server left in the text ends in one of these, and so does a message in Harmony. */
export const THOUGHT_END =
  /<\/(?:\w+[:|])?think\w*(?::\w+)?>|<\|(?:END_THINKING|end|eom|end_message)\|>|<channel\|>|\[\/THINK\]/
export const THOUGHT_START =
  /<(?:\w+:)?think(?:ing)?>|\[THINK\]|<\|channel>thought|<\|START_THINKING\|>|<\|channel\|>analysis/

const OPENED = new RegExp(`^\\s*(?:${THOUGHT_START.source})[^]*?(?:${THOUGHT_END.source}|$)`)
/** Many templates put the opening tag in the prompt. A tag inside a sentence is a word of that sentence. */
const ONLY_CLOSED = /(?:^|[\n.。])<\/think>/

/** A reply without the reasoning that the server left at its start. */
export function withoutThought(text: string): string {
  const found = OPENED.exec(text) ?? (THOUGHT_START.test(text) ? null : ONLY_CLOSED.exec(text))
  return found ? text.slice(found.index + found[0].length) : text
}
