import type { CallDelta, Chunk, Delta } from "./chat"
import { failure } from "./errors"
import type { CallPiece, Event, Finish } from "./events"
import { fieldOf, toEvent } from "./sse"

const REASONS = new Map<string, Finish["reason"]>([
  ["stop", "stop"],
  ["tool_calls", "calls"],
  ["length", "limit"],
  ["max_tokens", "limit"],
  ["model_length", "limit"],
  ["content_filter", "filter"],
  ["repetition", "repetition"],
  ["error", "failure"],
  ["abort", "failure"],
])
const OUTPUT_KEYS = ["content", "refusal", "images", "audio"]
const CALL_KEYS = new Set(["index", "id", "type", "function"])

/** The events in one server-sent event, or in a body that was not streamed. */
export function readEvent(text: string): Event[] {
  const raw = `${text}\n\n`
  const data = fieldOf(text, "data:")
  try {
    const content = data?.endsWith("}") ? data : data?.trim()
    if (content === "[DONE]") return [{ type: "end", raw }]
    if (content) return readChunk(JSON.parse(content) as Chunk, content, raw)
    // Older llama.cpp names the field itself `error`.
    const error = fieldOf(text, "error:")
    if (error !== undefined) return [failure(error.trim())]
    return text.trimStart().startsWith("{") ? readWhole(text) : [{ type: "other", raw }]
  } catch {
    // An event that does not parse is passed on, and OpenCode treats it as it would without us.
    return [{ type: "other", raw, isTorn: true, isOutput: true }]
  }
}

function readWhole(text: string): Event[] {
  const body = JSON.parse(text) as Chunk
  const choices = body.choices?.map(({ message, ...choice }) => ({ delta: message, ...choice }))
  const chunk = { ...body, choices }
  return readChunk(chunk, text, toEvent(chunk))
}

function readChunk(chunk: Chunk, data: string, raw: string): Event[] {
  if (chunk.error) return [{ ...failure(data), raw }]
  if (chunk.object === "error") return [failure(data)]
  const events = eventsIn(chunk, data, raw)
  const isMixed = events.length > 1 || (isHeld(events[0]) && hasMoreThanCalls(chunk.choices?.[0]?.delta))
  return isMixed ? split(chunk).flatMap((part) => eventsIn(part, data, toEvent(part))) : events
}

function eventsIn(chunk: Chunk, data: string, raw: string): Event[] {
  const choice = chunk.choices?.[0]?.index ? undefined : chunk.choices?.[0]
  const { content, reasoning_content: named, reasoning, tool_calls, function_call } = choice?.delta ?? {}
  const thought = named || reasoning
  const calls = tool_calls?.length ? tool_calls : function_call && [{ function: function_call }]
  const events: Event[] = []
  if (thought && typeof thought === "string") events.push({ type: "reasoning", text: thought, raw, chunk })
  if (content && typeof content === "string") events.push({ type: "text", text: content, raw, chunk })
  if (calls) events.push({ type: "call", pieces: calls.map((call, at) => pieceOf(call, data, at)), raw, chunk })
  if (choice?.finish_reason) {
    const reason = REASONS.get(choice.finish_reason.toLowerCase()) ?? "other"
    events.push({ type: "finish", reason, raw, chunk })
  }
  if (chunk.usage) {
    const { prompt_tokens: prompt, completion_tokens: completion } = chunk.usage
    events.push({ type: "usage", prompt: Number(prompt) || 0, completion: Number(completion) || 0, raw })
  }
  return events.length ? events : [{ type: "other", raw, isOutput: hasUnknownOutput(choice?.delta) }]
}

/** Splits a chunk that holds several events, so that each can be held back alone. Unknown fields stay in the first. */
function split({ usage, ...chunk }: Chunk): Chunk[] {
  const { delta, finish_reason, ...choice } = chunk.choices?.[0] ?? {}
  const { content, tool_calls, function_call, ...rest } = delta ?? {}
  const part = (delta: Delta, reason: string | null = null): Chunk => ({
    ...chunk,
    choices: [{ ...choice, delta, finish_reason: reason }],
  })
  const parts = [part(rest)]
  if (content) parts.push(part({ content }))
  if (tool_calls?.length || function_call) parts.push(part({ tool_calls, function_call }))
  if (finish_reason) parts.push(part({}, finish_reason))
  if (usage) parts.push({ ...chunk, choices: [], usage })
  return parts
}

/** Whether a delta holds output in a form that we do not read, such as Mistral's list of parts. */
function hasUnknownOutput(delta: Delta | null | undefined): boolean {
  const isFilled = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value))
  return OUTPUT_KEYS.some((key) => isFilled(delta?.[key as keyof Delta]))
}

function isHeld(event: Event | undefined): boolean {
  return event?.type === "call" || event?.type === "finish" || event?.type === "usage"
}

function hasMoreThanCalls(delta: Delta | null | undefined): boolean {
  for (const key in delta) {
    if (key !== "tool_calls" && key !== "function_call" && key !== "role" && delta[key as keyof Delta]) return true
  }
  return false
}

/** `data` is the text of the chunk, in which the call is number `position`. */
function pieceOf(call: CallDelta, data: string, position: number): CallPiece {
  const { index, id, function: parts } = call
  const sent = parts?.arguments ?? ""
  let extras: CallPiece["extras"]
  for (const key in call) if (!CALL_KEYS.has(key)) extras = { ...extras, [key]: call[key as keyof CallDelta] }
  return {
    index: typeof index === "number" ? index : undefined,
    id: typeof id === "string" && id !== "" ? id : undefined,
    name: typeof parts?.name === "string" ? parts.name : "",
    arguments: typeof sent === "string" ? sent : JSON.stringify(sent),
    sentAsObject:
      typeof sent === "string"
        ? undefined
        : { json: data, path: ["choices", 0, "delta", "tool_calls", position, "function", "arguments"] },
    extras,
  }
}
