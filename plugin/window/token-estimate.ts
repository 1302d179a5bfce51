import { isRecord } from "../runtime/json-schema"

/** OpenCode's own rule of thumb. Counted in bytes, it also holds up for scripts with a token to each character. */
export const BYTES_PER_TOKEN = 4

const INLINE_MEDIA = /"(?:url|file_data)":"data:[^"]*/g
const MEDIA_BYTES = 1500 * BYTES_PER_TOKEN
const MAX_TOKENS = /"(max_(?:completion_)?tokens)":(\d+)/
const OMISSION = "\n\n[The middle of the conversation is left out: it does not fit the model's window.]\n\n"

// These read a chat-completions request as text. Quotes inside a JSON string are escaped, so no message can pass for a key.

/** The size of a request, with each inline image at about what it costs the model. */
export function promptBytes(body: string): number {
  let bytes = Buffer.byteLength(body)
  for (const [media] of body.matchAll(INLINE_MEDIA)) {
    bytes -= Math.max(0, media.length - MEDIA_BYTES)
  }
  return bytes
}

/** An estimate of the tokens in the system prompt and the tools. */
export function ownPromptTokens(body: string): number {
  const conversation = Math.max(0, body.search(/"role":"(?:user|assistant)"/))
  const tools = body.indexOf('"tools":[{', conversation)
  return Math.ceil((conversation + (tools < 0 ? 0 : body.length - tools)) / BYTES_PER_TOKEN)
}

export function maxTokensOf(body: string): number | undefined {
  const digits = MAX_TOKENS.exec(body)?.[2]
  return digits === undefined ? undefined : Number(digits)
}

export function withMaxTokens(body: string, count: number): string {
  const request = JSON.parse(body) as Record<string, unknown>
  for (const key of ["max_tokens", "max_completion_tokens"]) if (key in request) request[key] = count
  return JSON.stringify(request)
}

/** A request for a summary, cut to `share` of its conversation. Both ends stay: they hold the task and the instructions. */
export function shortened(body: string, share: number): string {
  const request = JSON.parse(body) as { messages: Record<string, unknown>[] }
  const system = request.messages.filter(({ role }) => role === "system")
  const transcript = request.messages
    .filter(({ role }) => role !== "system")
    .map(
      ({ role, content, tool_calls: calls }) =>
        `[${String(role)}] ${textOf(content)}${calls ? JSON.stringify(calls) : ""}`,
    )
    .join("\n\n")
  const kept = Math.floor(transcript.length * share)
  const head = Math.floor(kept / 4)
  const cut = transcript.slice(0, head) + OMISSION + transcript.slice(transcript.length - (kept - head))
  // The round trip replaces half a character left at either cut, which some servers reject.
  return JSON.stringify({ ...request, messages: [...system, { role: "user", content: Buffer.from(cut).toString() }] })
}

function textOf(content: unknown): string {
  if (Array.isArray(content)) return content.map((part) => textOf(isRecord(part) ? part.text : part)).join("\n")
  return typeof content === "string" ? content : ""
}
