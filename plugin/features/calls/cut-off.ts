import type { End, Finish, Usage } from "../../pipeline/wire/events"
import type { StreamedCall } from "./assemble-calls"

/** What stopped a reply in the middle of its last call. */
export type Cut = "limit" | "repetition" | "parser" | "stream"

/** All that is known of how a reply ended. */
export interface ReplyEnding {
  end: End
  finish: Finish | undefined
  usage: Usage | undefined
  lastCall: StreamedCall | undefined
  /** An event did not parse, and may have held a piece of a call. */
  isTorn: boolean
  /** Each call's arguments came in a single piece, as Ollama sends them. */
  cameInOnePiece: boolean
  maxTokens: number | undefined
  window: number | undefined
}

/** Servers stop a few tokens short of the window. */
const WINDOW_SLACK = 4
/** A proxy may count tokens with another tokenizer. */
const MAX_OVERCOUNT = 1.05
const SMALLEST_WINDOW = 2048

/** What stopped the reply before its last call was complete, if anything may have. */
export function cutOf(reply: ReplyEnding): Cut | undefined {
  const { end, finish, usage, lastCall } = reply
  if (finish?.reason === "repetition") return "repetition"
  // Only an equal count shows a cut. A server that counts more has ignored the limit, or counts reasoning apart from it.
  const usedAllTokens = usage !== undefined && usage.completion === reply.maxTokens
  if (finish?.reason === "limit" || usedAllTokens || filledWindow(reply)) return "limit"
  const brokeOff = !finish && end.raw === "" && lastCall !== undefined && !lastCall.arguments.trimEnd().endsWith("}")
  return reply.isTorn || brokeOff || reportsCut(finish) ? "stream" : undefined
}

/** Whether a finish reason says that the server stopped the model. */
export function reportsCut(finish: Finish | undefined): boolean {
  return finish !== undefined && !["stop", "calls", "other"].includes(finish.reason)
}

/** LiteLLM in front of Ollama reports a reply that ran into the end of the window as if it were whole. */
function filledWindow({ usage, window, cameInOnePiece }: ReplyEnding): boolean {
  if (!usage) return false
  const total = usage.prompt + usage.completion
  // A prompt that is over the window, or a reply that went well past it, shows that the server has more room.
  const hasMoreRoom = !window || usage.prompt > window || total > window * MAX_OVERCOUNT
  if (!hasMoreRoom && total >= window - WINDOW_SLACK) return true
  // LiteLLM often hides the window too, but Ollama's is usually a power of two.
  return cameInOnePiece && total >= SMALLEST_WINDOW && Number.isInteger(Math.log2(total))
}
