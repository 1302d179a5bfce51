// Signs that the next move is the user's. A match only ever ends a turn, as stock OpenCode would end it.

import type { Session } from "./session"

const CODE = /```[^]*?```|`[^`\n]*`/g
const QUESTION = /[?؟](?=[\s*_"'”)]|$)|[？¿]|[吗嗎](?:\P{L}|$)/u
const ADDRESSES_USER = new RegExp(
  [
    "\\b(?:let me know|(?:tell|send|give) me|please (?!wait)|approv|consent|go-ahead|waiting for|to confirm\\W*$)",
    "\\b(?:if|once|when|after|until|unless) (?:you|approved|confirmed)|\\byour (?:ok|permission|confirmation|choice|call)",
    "\\b(?:say|type|reply|answer)(?: with)? (?:\\W|yes\\b|go\\b|ok|so\\b|the word)",
    "[请請](?![求稍])|告[诉訴]我|如果[你您需]|(?:[确確][认認]|同意|批准)[后後]",
  ].join("|"),
  "i",
)
const FORBIDS_ACTION =
  /\b(?:don['’]t|do not|never|without) (?:run|execut|chang|touch|do)\w* (?:it|anything)\b(?! else)|\b(?:only|just) (?:plan|explain|tell me)\b|\bno changes\b|(?:不要|先别)(?:[执執运運]行|修改|改动)[。！它任]/i

/** Whether the model's prose asks a question, or asks the user for something. */
export function handsOverToUser(prose: string): boolean {
  const words = prose.replace(CODE, "`")
  return QUESTION.test(words) || ADDRESSES_USER.test(words)
}

/** Whether the user's message says that nothing is to be run or changed. */
export function forbidsAction(prompt: string): boolean {
  return FORBIDS_ACTION.test(prompt)
}

/** A user who chose the plan agent wants words, so it is never pushed to act. */
export function isPlanning({ agent }: Session): boolean {
  return agent === "plan"
}
