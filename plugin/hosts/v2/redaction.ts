import { wordsOf } from "../../runtime/words"
import type { RequestMessage } from "./api"

/**
 * Whether a second try would tell the server something that another plugin removed from the first request. A plugin
 * whose hooks run before toolmend's may swap a secret for a placeholder, and swap it back in the reply, which a second
 * try quotes. Such a word is in the session's `messages` and in the `second` body, but not in the `first`.
 */
export function revealsRedacted(messages: readonly RequestMessage[], first: string, second: string): boolean {
  const known = new Set(wordsOfJson(first))
  const added = new Set(wordsOfJson(second).filter((word) => !known.has(word)))
  // The model's own messages are left out, because 2.x itself may drop their reasoning.
  const parts = messages.filter(({ role }) => role !== "assistant").flatMap(({ content }) => content)
  return parts.some(({ text, result }) =>
    wordsOfJson(JSON.stringify(text ?? result?.value ?? "")).some((word) => added.has(word)),
  )
}

/** An escape such as `\n` must not become part of the word after it. */
function wordsOfJson(json: string): string[] {
  return wordsOf(json.replace(/\\./g, " "))
}
