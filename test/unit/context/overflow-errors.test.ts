import { expect, test } from "bun:test"
import { enlargeAdvice } from "../../../plugin/features/context/advice"
import { serverOfKind } from "../../../plugin/servers/all"
import { failure } from "../../../plugin/pipeline/wire/errors"
import { isParserError } from "../../../plugin/servers/parser-errors"
import { readOverflow } from "../../../plugin/servers/overflow-errors"

const wrapped = (message: string) => JSON.stringify({ error: { message } })

test.each([
  ["request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it", 8192],
  ["input (9000 tokens) is larger than the max context size (8192 tokens). skipping", 8192],
  ["Context size has been exceeded.", undefined],
  ["Cannot truncate prompt with n_keep (15028) >= n_ctx (7424)", 7424],
  [
    "The number of tokens to keep from the initial prompt is greater than the context length (n_keep: 9000>= n_ctx: 4096).",
    4096,
  ],
  [
    "Trying to keep the first 111490 tokens when context the overflows. However, the model is loaded with context length of only 32768 tokens",
    32_768,
  ],
  [
    "Reached context length of 4096 tokens with model (arch: qwen3) that does not support mid-generation context overflow",
    4096,
  ],
  ["This model's maximum context length is 262144 tokens. However, you requested 0 output tokens", 262_144],
  ["The decoder prompt (length 40000) is longer than the maximum model length of 32768.", 32_768],
  ["max_tokens=32000 cannot be greater than max_model_len=max_total_tokens=16384.", 16_384],
  ["The input (281421 tokens) is longer than the model's context length (204800 tokens).", 204_800],
  ["Input length (9000 tokens) exceeds the maximum allowed length (8186 tokens).", 8186],
  ["Input length (40000) exceeds model's maximum context length (32,768).", 32_768],
  ["litellm.ContextWindowExceededError: Max Input Tokens=8192, Got=9000", 8192],
  ["`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 3000 `inputs` tokens and 2000 `max_new_tokens`", 4096],
  ["prompt is too long: 213462 tokens > 200000 maximum", 200_000],
  ["Prompt contains 40000 tokens, too large for model with 32768 maximum context length", 32_768],
  ["Prompt has 40,000 tokens, but the configured context size is 32,768 tokens", 32_768],
  ["prompt too long; exceeded max context length by 1200 tokens", undefined],
  ["the input length exceeds the context length", undefined],
  ["Request length 9000 does not fit in the KV cache", undefined],
  ["prompt token count of 146270 exceeds the limit of 128000", 128_000],
  ["You passed 31745 input tokens. However, the model's context length is only 32768 tokens", 32_768],
  ["no user query found in messages", undefined],
  [`litellm.InternalServerError: Ollama_chatException - {"error":"no user query found in messages"}`, undefined],
  ["Token limit exceeded", undefined],
])("an overflow: %s", (message, window) => {
  const bodies = [
    wrapped(message),
    message,
    ...["error", "detail", "message"].map((key) => JSON.stringify({ [key]: message })),
  ]
  for (const body of bodies) expect(readOverflow(body)).toMatchObject({ message, window })
})

test("llama.cpp's own fields are preferred to its wording", () => {
  const error = { message: "no", type: "exceed_context_size_error", n_prompt_tokens: 9000, n_ctx: 8192 }
  expect(readOverflow(JSON.stringify({ error }))).toMatchObject({
    window: 8192,
    promptTokens: 9000,
    countsOutput: false,
  })
})

test("the prompt's share is read where the server counts the output too", () => {
  const message =
    "maximum context length is 32768 tokens. However, you requested 40000 tokens (8000 in the messages, 32000 in the completion)."
  expect(readOverflow(wrapped(message))).toMatchObject({ window: 32_768, promptTokens: 8000, countsOutput: true })
})

test.each([
  "",
  "model 'm' not found",
  "context deadline exceeded",
  "Rate limit reached: too many tokens per minute",
  "Failed to load model: context size is too large for the available memory",
  "1 validation error: {'loc': ('body', 'messages'), 'input': 'the context length was exceeded'}",
  "Failed to parse input at pos 12: <tool_call> the context length was exceeded",
  "max_tokens must be less than 8192",
  "The number of tools exceeds the limit of 128",
])("not an overflow: %s", (message) => {
  expect(readOverflow(wrapped(message))).toBeUndefined()
})

const failed = (status: number, error: string) => failure(JSON.stringify({ error }), { status })

test.each([
  ["EOF", true],
  [`litellm.APIConnectionError: Ollama_chatException - {"error":"EOF"}`, true],
  ["tool 'x' not found", true],
  ["mismatched arg_key and arg_value counts: 2 keys, 1 values", true],
  ["incomplete GLM tool call", true],
  ["an error was encountered while running the model: unexpected EOF", false],
  [`Post "http://127.0.0.1:1/completion": EOF`, false],
  ["model 'x' not found", false],
])("Ollama's 500 %s is a parser error: %p", (message, isParser) => {
  expect([isParserError(failed(500, message)), isParserError(failed(400, "EOF"))]).toEqual([isParser, false])
})

test("the advised window leaves room beside what must fit", () => {
  expect(enlargeAdvice(serverOfKind("vllm"))).toContain("--max-model-len 32768")
  expect(enlargeAdvice(serverOfKind("sglang"), 20_000)).toContain("--context-length 65536")
})
