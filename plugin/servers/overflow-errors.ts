import { errorOf } from "../pipeline/wire/errors"
import { asWindow } from "./reader"

/** A server's refusal of a request that does not fit its window. */
export interface Overflow {
  message: string
  /** The window and the prompt's size, where the server names them. */
  window?: number
  promptTokens?: number
  /** The server counts `max_tokens` against the window, so the prompt alone might fit. */
  countsOutput: boolean
  /** The cache that parallel requests share is full, which ends them all, however small. */
  isShared: boolean
}

const ROOM = String.raw`(?:context[ _-]?(?:length|window|size|limit)|n_ctx|num_ctx|kv cache|token limit|max[ _](?:input|total)[ _]tokens|max(?:imum)?[ _](?:model|seq(?:uence)?|prompt|(?:allowed )?input|allowed|context)[ _]len(?:gth)?)`
const EXCESS = String.raw`(?:exceed|overflow|too (?:long|large|big|small)|(?:longer|larger|greater|more) than|not fit|reached|is full)`

const SIGNS = [
  // llama.cpp, LM Studio, Ollama, vLLM, SGLang, LiteLLM, OpenAI, Mistral, Together
  new RegExp(`${EXCESS}.{0,120}${ROOM}|${ROOM}.{0,120}${EXCESS}`, "is"),
  // vLLM, OpenAI, OpenRouter; "prompt" is xAI's
  /max(?:imum)? (?:context|prompt) length is \d/i,
  // vLLM
  /context length is only \d/i,
  // LM Studio
  /context length of only \d|n_keep.{0,30}>=? ?n_ctx|context overflow/i,
  // DS4
  /context size is \d/i,
  // Ollama, Anthropic, Bedrock
  /(?:prompt|input)(?: is| was)? too long/i,
  // Ollama, when it has dropped the user's message to make room and Qwen's template misses it
  /no user query found in messages/i,
  // Text Generation Inference
  /`inputs`.{0,40}must (?:be <=|have less than) \d/i,
  // Groq
  /reduce the length of the (?:messages|prompt)/i,
  // GitHub Copilot
  /token count of \d+ exceeds the limit of \d/i,
  // No server in particular
  /context is full|conversation(?: is| was)? too long|too many (?:input |prompt )?tokens|exceeds the limit of \d+ tokens/i,
]
/** Quotas, a model that does not fit in memory, and errors that quote the request or the reply. */
const OTHER_FAULTS =
  /rate.?limit|quota|per (?:min|hour|day)|please wait|\bv?ram\b|memory|failed to (?:load|parse)|error parsing|['"]loc['"]:/i

const COUNT = String.raw`(\d{1,3}(?:,\d{3})+|\d+)`
const WINDOWS = [
  `${ROOM}(?: is| of| only|[ :=(])*${COUNT}`,
  `${COUNT}(?:[ -]tokens?)? (?:max(?:imum)? )?context`,
  `tokens > ${COUNT} maximum`,
  `(?:must be <=|must have less than|the limit of) ${COUNT}`,
].map((pattern) => new RegExp(pattern, "i"))
const PROMPT = new RegExp(
  `${COUNT} (?:input tokens|(?:tokens )?(?:in|from) the (?:input )?messages|of text input|\`inputs\`)`,
  "i",
)
const OUTPUT = /max_(?:new_|completion_)?tokens|output tokens|the (?:completion|output)/i
/** llama.cpp, LM Studio */
const SHARED = /context size has been exceeded/i
const MAX_MESSAGE_LENGTH = 2000

/** Reads the body of an error response, or the data of an error event. */
export function readOverflow(body: string): Overflow | undefined {
  const error = errorOf(body)
  const message = error.message.slice(0, MAX_MESSAGE_LENGTH)
  const text = [error.type, error.code, message].filter((each) => typeof each === "string").join(": ")
  if (OTHER_FAULTS.test(text) || !SIGNS.some((sign) => sign.test(text))) return undefined
  return {
    message,
    window: asWindow(error.n_ctx) ?? asWindow(countIn(message, WINDOWS)),
    promptTokens: typeof error.n_prompt_tokens === "number" ? error.n_prompt_tokens : countIn(message, [PROMPT]),
    countsOutput: OUTPUT.test(message),
    isShared: SHARED.test(message),
  }
}

function countIn(message: string, patterns: RegExp[]): number | undefined {
  const digits = patterns.map((pattern) => pattern.exec(message)?.[1]).find(Boolean)
  return digits === undefined ? undefined : Number(digits.replaceAll(",", ""))
}
