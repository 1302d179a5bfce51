import type { Hooks } from "@opencode-ai/plugin"
import { USUAL_OWN_PROMPT } from "../../features/context/plan-limits"
import { tokensIn } from "../../features/context/session-usage"

type History = Parameters<NonNullable<Hooks["experimental.chat.messages.transform"]>>[1]["messages"]

/** The estimate errs on the large side, because a request that we do not see cannot be sent again. */
const CAUTION = 1.5

/** The size of the prompt that a history will make: the server's last count, and an estimate of what has come since. */
export function promptOf(messages: History): number {
  let bytes = 0
  for (const { info, parts } of messages.toReversed()) {
    const tokens = info.role === "assistant" && !info.summary ? info.tokens : undefined
    const counted = tokens
      ? tokens.input + tokens.cache.read + tokens.cache.write + tokens.output + tokens.reasoning
      : 0
    for (const part of parts) {
      if (part.type === "tool" && part.state.status === "completed") bytes += Buffer.byteLength(part.state.output)
      else if (part.type === "text" && !counted) bytes += Buffer.byteLength(part.text)
    }
    if (counted) return counted + tokensIn(bytes * CAUTION)
  }
  return USUAL_OWN_PROMPT * CAUTION + tokensIn(bytes * CAUTION)
}
