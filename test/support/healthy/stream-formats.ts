/** The small ways in which servers' streams of chat completions differ. */
import { pieces } from "../../../scripts/sandbox/scripted-model"

export interface Reply {
  reasoning?: string
  text?: string
  calls?: { id: string; name: string; arguments: string }[]
  finish: string
  completionTokens: number
}

interface StreamFormat {
  /** Extra fields of every chunk, every choice and every delta. */
  chunk?: object
  choice?: object
  delta?: object
  opening?: object
  reasoningKey?: string
  /** Extra fields of a call's deltas after the first. `whole` is for a server that sends a call in one delta. */
  laterPiece?: { call?: object; function?: object } | "whole"
  /** The finish reason comes with the last delta. */
  finishesEarly?: boolean
  usage?: "with the finish" | "in an empty choice" | "none"
  comment?: string
  lineEnd?: string
}

export const STREAM_FORMATS = {
  "llama.cpp": { chunk: { system_fingerprint: "b9222" }, opening: { role: "assistant", content: null } },
  Ollama: {
    chunk: { system_fingerprint: "fp_ollama" },
    delta: { role: "assistant", content: "" },
    reasoningKey: "reasoning",
    laterPiece: "whole",
  },
  "LM Studio": { choice: { logprobs: null }, laterPiece: { call: { type: "function" } } },
  vLLM: {
    choice: { logprobs: null, stop_reason: null, token_ids: null },
    opening: { role: "assistant", content: "" },
    reasoningKey: "reasoning",
    finishesEarly: true,
  },
  SGLang: {
    chunk: { usage: null },
    choice: { logprobs: null, matched_stop: null },
    delta: { role: null, content: null, reasoning_content: null, tool_calls: null },
    opening: { role: "assistant", content: "" },
    laterPiece: { call: { id: null, type: "function" }, function: { name: null } },
  },
  LiteLLM: { delta: { provider_specific_fields: null }, usage: "in an empty choice" },
  OpenRouter: { delta: { role: "assistant", content: "" }, comment: ": PROCESSING", usage: "with the finish" },
  "a server on sse-starlette": { comment: ": ping", lineEnd: "\r\n", usage: "none" },
} satisfies Record<string, StreamFormat>

export function streamOf(reply: Reply, format: StreamFormat, size: number): string[] {
  const { opening, reasoningKey = "reasoning_content", laterPiece = {}, comment, lineEnd = "\n" } = format
  const callDeltas = (reply.calls ?? []).flatMap(({ id, name, arguments: text }, index) => {
    const first = (piece: string) => ({ index, id, type: "function", function: { name, arguments: piece } })
    if (laterPiece === "whole") return [first(text)]
    const later = (piece: string) => ({
      index,
      ...laterPiece.call,
      function: { ...laterPiece.function, arguments: piece },
    })
    return [first(""), ...pieces(text, size).map(later)]
  })
  const deltas = [
    ...(opening ? [opening] : []),
    ...pieces(reply.reasoning, size).map((piece) => ({ [reasoningKey]: piece })),
    ...pieces(reply.text, size).map((content) => ({ content })),
    ...callDeltas.map((call) => ({ tool_calls: [call] })),
    ...(format.finishesEarly ? [] : [{}]),
  ]
  const chunks: object[] = deltas.map((delta, at) => {
    const finish_reason = at === deltas.length - 1 ? reply.finish : null
    return { choices: [{ index: 0, delta: { ...format.delta, ...delta }, ...format.choice, finish_reason }] }
  })

  const { completionTokens } = reply
  const usage = { prompt_tokens: 9000, completion_tokens: completionTokens, total_tokens: 9000 + completionTokens }
  if (format.usage === "with the finish") chunks.push({ ...chunks.pop(), usage })
  else if (format.usage !== "none") chunks.push({ choices: format.usage ? [{ index: 0, delta: {} }] : [], usage })

  const envelope = { id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model: "m", ...format.chunk }
  const lines = [...chunks.map((chunk) => `data: ${JSON.stringify({ ...envelope, ...chunk })}`), "data: [DONE]"]
  return [...(comment ? [comment] : []), ...lines].map((line) => line + lineEnd + lineEnd)
}
