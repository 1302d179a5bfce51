import type { ModelWindow } from "./model-window"
import { MIN_OUTPUT } from "./plan-limits"

/** Two estimates of a prompt, in tokens. */
export interface PromptSize {
  likely: number
  most: number
}

/** For what a chat template adds, and for servers that refuse a request which fills the window exactly. */
const SPARE = 64
/** A request counts as filling the window when it leaves less than this share free. */
const NEARLY_FULL = 0.02

/** `wanted`, or the room that is left beside the prompt where the server would refuse more. */
export function fittedReply(window: ModelWindow, wanted: number, { likely, most }: PromptSize): number {
  const size = boundOf(window)
  // OpenCode alone would send this and succeed, so caution must not shorten it.
  if (likely + wanted + SPARE <= size) return wanted
  // If the prompt alone is too large, the request succeeds only where the window is not what we think.
  if (likely >= size) return wanted
  return Math.min(wanted, Math.max(MIN_OUTPUT, size - most - SPARE))
}

/** For a request that we neither see nor can send again. It keeps at least the room that compaction left for it. */
export function unreadReply(window: ModelWindow, prompt: number | undefined): number {
  const { plan, model } = window
  const size = boundOf(window)
  const room = size === Infinity ? size : size - (prompt ?? size)
  return Math.max(Math.min(plan.maxReply, room), model.rules.maxOutput(plan.limit))
}

/**
 * Whether OpenCode shortened `max_tokens` to fit the window that we gave it, which it would not have known by itself.
 * A number that leaves the window far from full is one that the user or another plugin chose.
 */
export function wasFittedByOpenCode({ plan, model }: ModelWindow, sent: number, prompt: number): boolean {
  const isOurs = plan.source === "server" || plan.source === "overflow"
  const fillsWindow = sent + prompt >= plan.window * (1 - NEARLY_FULL)
  return model.rules.fitsMaxTokens && isOurs && sent < plan.maxReply && fillsWindow
}

/** What a prompt and its `max_tokens` must fit in together. */
function boundOf({ known, plan, model }: ModelWindow): number {
  if (!known.isStrict) return Infinity
  // An OpenCode that does not fit `max_tokens` counts on compacting early enough for a whole reply. We compact later.
  const isLater = !model.rules.fitsMaxTokens && plan.source !== "default" && plan.limit.output < plan.maxReply
  return known.size ?? ((isLater && plan.window) || Infinity)
}
