/** Reasoning that a server left in the text ends in one of these, and so does a message in Harmony. */
const THOUGHT_END =
  /<\/(?:\w+[:|])?think\w*(?::\w+)?>|<\|(?:END_THINKING|end|eom|end_message)\|>|<channel\|>|\[\/THINK\]/
const THOUGHT_START = /<(?:\w+:)?think(?:ing)?>|\[THINK\]|<\|channel>thought|<\|START_THINKING\|>|<\|channel\|>analysis/

const OPENED = new RegExp(`^\\s*(?:${THOUGHT_START.source})[^]*?(?:${THOUGHT_END.source}|$)`)
/** Many templates put the opening tag in the prompt. A tag inside a sentence is a word of that sentence. */
const ONLY_CLOSED = /(?:^|[\n.。])<\/think>/
/** Dots and a chat template's markers, with the role that may follow one, say nothing. */
const BLANK =
  /^(?:[\s.…]|(?:<[|｜][\w▁]{1,32}[|｜]?>|<\w{1,32}\|>|<\/?(?:s|eos|bos|pad|\w{1,16}_of_turn|tool_response)>|\[\/?INST\])(?:assistant|model|final)?){0,64}$/

/** What a reply says to the user: its text without leading reasoning. It is empty if only markers are left. */
export function spokenPart(text: string): string {
  const thought = leadingThought(text)
  const spoken = text.slice(thought.length).trim()
  return BLANK.test(spoken) ? "" : spoken
}

/** The reasoning that the server left at the start of a reply's text, with its tags. */
export function leadingThought(text: string): string {
  const found = OPENED.exec(text) ?? (THOUGHT_START.test(text) ? null : ONLY_CLOSED.exec(text))
  return found ? text.slice(0, found.index + found[0].length) : ""
}

export function endsInsideThought(text: string): boolean {
  const thought = leadingThought(text)
  return thought !== "" && !THOUGHT_END.test(thought)
}
