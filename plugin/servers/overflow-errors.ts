import { errorOf } from "../pipeline/wire/errors"
import { wordingsOf } from "./all"
import { WINDOW_NAME } from "./common-errors"
import { asWindow } from "./read-json"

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

const OVERFLOWS = wordingsOf("overflow")
const SHARED_CACHE_FULL = wordingsOf("sharedCacheFull")
/** These can sound like an overflow: quotas, a lack of memory, and errors that quote the request or the reply. */
const OTHER_FAULTS =
  /rate.?limit|quota|per (?:min|hour|day)|please wait|\bv?ram\b|memory|failed to (?:load|parse)|error parsing|['"]loc['"]:/i

const COUNT = String.raw`(\d{1,3}(?:,\d{3})+|\d+)`
const WINDOWS = [
  `${WINDOW_NAME}(?: is| of| only|[ :=(])*${COUNT}`,
  `${COUNT}(?:[ -]tokens?)? (?:max(?:imum)? )?context`,
  `tokens > ${COUNT} maximum`,
  `(?:must be <=|must have less than|the limit of) ${COUNT}`,
].map((pattern) => new RegExp(pattern, "i"))
const PROMPT = new RegExp(
  `${COUNT} (?:input tokens|(?:tokens )?(?:in|from) the (?:input )?messages|of text input|\`inputs\`)`,
  "i",
)
const OUTPUT = /max_(?:new_|completion_)?tokens|output tokens|the (?:completion|output)/i
const MAX_MESSAGE_LENGTH = 2000

/** Reads the body of an error response, or the data of an error event. */
export function readOverflow(body: string): Overflow | undefined {
  const error = errorOf(body)
  const message = error.message.slice(0, MAX_MESSAGE_LENGTH)
  const text = [error.type, error.code, message].filter((each) => typeof each === "string").join(": ")
  if (OTHER_FAULTS.test(text) || !OVERFLOWS.some((wording) => wording.test(text))) return undefined
  return {
    message,
    window: asWindow(error.n_ctx) ?? asWindow(countIn(message, WINDOWS)),
    promptTokens: typeof error.n_prompt_tokens === "number" ? error.n_prompt_tokens : countIn(message, [PROMPT]),
    countsOutput: OUTPUT.test(message),
    isShared: SHARED_CACHE_FULL.some((wording) => wording.test(message)),
  }
}

function countIn(message: string, patterns: RegExp[]): number | undefined {
  const digits = patterns.map((pattern) => pattern.exec(message)?.[1]).find(Boolean)
  return digits === undefined ? undefined : Number(digits.replaceAll(",", ""))
}
