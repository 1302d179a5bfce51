import type { Schema } from "../runtime/json-schema"
import { offer, type Tools } from "../calls/tools"

/** The parts of the chat-completions protocol that we read. Servers add fields of their own, which are kept. */
export interface ChatRequest {
  model?: string
  stream?: boolean
  tools?: { function?: { name?: string; parameters?: Schema } }[]
  tool_choice?: unknown
  max_tokens?: number
  max_completion_tokens?: number
  messages?: { role?: string; content?: string | { text?: string }[] | null }[]
}

export interface Chunk {
  choices?: Choice[] | null
  usage?: { completion_tokens?: number } | null
  error?: unknown
}

export interface Choice {
  index?: number
  delta?: Delta | null
  finish_reason?: string | null
}

export interface Delta {
  content?: unknown
  reasoning_content?: unknown
  reasoning?: unknown
  tool_calls?: CallDelta[] | null
  /** The protocol's older form of a call. */
  function_call?: CallDelta["function"]
}

export interface CallDelta {
  index?: number | null
  id?: unknown
  type?: unknown
  function?: { name?: unknown; arguments?: unknown } | null
}

/** The request, if it is a streamed chat completion that offers tools. Nothing else is mended. */
export function readRequest(url: string, body: unknown): ChatRequest | undefined {
  if (!/\/chat\/completions\/?(?:\?|$)/.test(url) || typeof body !== "string") return undefined
  const request = JSON.parse(body) as ChatRequest
  return request.stream && request.tools?.length ? request : undefined
}

export function toolsOf({ tools = [] }: ChatRequest): Tools {
  return new Map(
    tools.flatMap(({ function: each }) => (each?.name ? [[each.name, offer(each.name, () => each.parameters)]] : [])),
  )
}

/**
 * Declares `write`'s path before its content, which models forget after a long file. Says whether it changed anything.
 * It is done here, and not in the tool's definition, so that it reaches only replies that are checked for a cut.
 */
export function putPathFirst(request: ChatRequest): boolean {
  const write = request.tools?.find((tool) => tool.function?.name === "write")?.function
  const { filePath, ...others } = write?.parameters?.properties ?? {}
  if (!write?.parameters || !filePath || Object.keys(write.parameters.properties ?? {})[0] === "filePath") return false
  const required = write.parameters.required?.toSorted((a, b) => Number(b === "filePath") - Number(a === "filePath"))
  write.parameters = { ...write.parameters, properties: { filePath, ...others }, required }
  return true
}

export function seenBy({ messages = [] }: ChatRequest): string[] {
  return messages
    .filter(({ role }) => role === "tool" || role === "user")
    .map(({ content }) =>
      typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n"),
    )
}
