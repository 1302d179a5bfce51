import { errorOf } from "../pipeline/wire/errors"
import type { Failure } from "../pipeline/wire/events"
import { wordingsOf } from "./all"

const PARSER_ERRORS = wordingsOf("parser")
const QUOTES = wordingsOf("quotedOutput")
/** llama.cpp has one wording for a bad call in its reply and for one in the history. The history is repaired first. */
const HISTORY_ERRORS = wordingsOf("rejections").filter(({ kind }) => kind === "history")

/** Whether the server's own parser failed on what the model wrote. The same request would fail in the same way. */
export function isParserError(failure: Failure): boolean {
  const words = failure.body.slice(0, 2000)
  return mayBeParserError(failure) && !HISTORY_ERRORS.some(({ wording }) => wording.test(words))
}

/** Like `isParserError`, but it also accepts a wording that could be about the history. */
export function mayBeParserError({ body, head }: Failure): boolean {
  const words = body.slice(0, 2000)
  // Ollama words a request that it cannot read like a reply that it cannot parse, but sends status 400.
  const isOfReply = (head?.status ?? 500) >= 500 || /tool[ _](?:call|use)|failed_generation/i.test(words)
  const message = errorOf(body).message.slice(0, 2000) || words
  return isOfReply && PARSER_ERRORS.some((wording) => wording.test(message))
}

/** What the model wrote, where the error quotes it. */
export function quotedOutput({ body }: Failure): string | undefined {
  const { message, failed_generation: generation } = errorOf(body)
  return typeof generation === "string" ? generation : QUOTES.map((quote) => quote.exec(message)?.[1]).find(Boolean)
}
