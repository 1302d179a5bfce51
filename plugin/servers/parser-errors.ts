import { errorOf } from "../pipeline/wire/errors"
import type { Failure } from "../pipeline/wire/events"

const SIGNS = [
  // llama.cpp
  /does not match the expected .{0,40}format|failed to parse input at pos|invalid diff: |empty grammar stack/i,
  // Ollama, whose parsers pass on the words of Go's XML and JSON readers
  /error parsing tool call|XML syntax error|failed to parse XML|expected element type <|tool call parsing failed/i,
  /invalid character '.{1,6}' (?:looking for|after|in )|unexpected end of JSON input/i,
  // LM Studio, Groq
  /failed to (?:parse|generate) (?:a valid |the )?tool[ _]call|failed to call a function|tool_use_failed/i,
  // vLLM's and SGLang's Harmony parser
  /unexpected tokens remaining in message header|unexpected token \d+ while expecting|HarmonyError/i,
]
/** llama.cpp says this both of a call in its reply and of one in the history, which is mended first. */
const OF_THE_REQUEST = /tool call arguments as JSON/i
const QUOTES = [/failed to parse input at pos \d+: ?(.+)/is, /\braw='(.+)', err=/s]

/** Whether the server's own parser failed on what the model wrote. The same request would fail in the same way. */
export function isParserError(failure: Failure): boolean {
  return mayBeParserError(failure) && !OF_THE_REQUEST.test(failure.body.slice(0, 2000))
}

/** The same, once the history is known to be readable. */
export function mayBeParserError({ body, head }: Failure): boolean {
  const words = body.slice(0, 2000)
  // Ollama uses Go's words for a request that it cannot read too, but with a 400.
  const isOfReply = (head?.status ?? 500) >= 500 || /tool[ _](?:call|use)|failed_generation/i.test(words)
  const message = errorOf(body).message.slice(0, 2000) || words
  return isOfReply && SIGNS.some((sign) => sign.test(message))
}

/** What the model wrote, where the error quotes it. */
export function quotedOutput({ body }: Failure): string | undefined {
  const { message, failed_generation: generation } = errorOf(body)
  return typeof generation === "string" ? generation : QUOTES.map((quote) => quote.exec(message)?.[1]).find(Boolean)
}
