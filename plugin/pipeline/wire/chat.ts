import type { Schema } from "../../runtime/json-schema"

/** The parts of the chat-completions protocol that we read. Servers add fields of their own, which are kept. */
export interface ChatRequest {
  stream?: boolean
  tools?: { function?: { name?: string; description?: string; parameters?: Schema; strict?: boolean } }[]
  tool_choice?: unknown
  max_tokens?: number
  max_completion_tokens?: number
  messages: Message[]
}

export interface Message {
  role?: string
  content?: string | { text?: string }[] | null
  reasoning_content?: unknown
  reasoning?: unknown
  tool_calls?: CallDelta[]
  tool_call_id?: unknown
}

export interface Chunk {
  id?: unknown
  object?: unknown
  created?: unknown
  model?: unknown
  choices?: { index?: number; delta?: Delta | null; message?: Delta; finish_reason?: string | null }[] | null
  usage?: { prompt_tokens?: number; completion_tokens?: number; total_tokens?: number } | null
  error?: unknown
}

export interface Delta {
  content?: unknown
  /** Servers name this field in two ways, and some send both. */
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
