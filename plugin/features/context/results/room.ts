import { margin, MIN_OUTPUT, usualPoint } from "../plan-limits"
import { cautiousTokens, likelyTokens } from "../token-estimates"

/** The room for tool results in a prompt, in tokens. */
export interface Room {
  /** What they should take by the rule of thumb. */
  target: number
  /** What they must not exceed even by the cautious estimate. */
  limit: number
}

const MAX_REPLY_ROOM = 8192

/**
 * The largest prompt that still leaves room for a reply: an eighth of the window, from 1,024 to 8,192 tokens. Where the
 * `rest` of the prompt is close to that already, new results and the reply each get half of what is left.
 */
export function largestPrompt(window: number, rest = 0): number {
  const replyRoom = Math.min(MAX_REPLY_ROOM, Math.max(MIN_OUTPUT, Math.ceil(window / 8)))
  return Math.max(window - replyRoom, (window + rest) / 2)
}

/**
 * The room for results beside `rest` tokens of other prompt. Results that have to be cut should leave the session under
 * its compaction point, so that the model can act on them. Near that point they get half of what the window has left.
 */
export function roomBeside(rest: number, window: number, compactAt: number): Room {
  const limit = largestPrompt(window, rest) - rest
  const underPoint = Math.min(compactAt, usualPoint(window)) - margin(window) - rest
  return { target: Math.max(underPoint, limit / 2), limit }
}

/**
 * Gives the share of the room that a text takes, by whichever estimate makes it larger.
 * `scale` raises the cautious estimate, where a server has shown it to be too low.
 */
export function shareOf({ target, limit }: Room, scale = 1): (text: string) => number {
  return (text) =>
    Math.max(likelyTokens(text) / Math.max(1, target), (cautiousTokens(text) * scale) / Math.max(1, limit))
}

/** The largest share that any one may keep, if all are to fit in `total` and the smaller ones are to stay whole. */
export function equalShare(shares: number[], total: number): number {
  const ascending = shares.toSorted((one, other) => one - other)
  for (const [index, share] of ascending.entries()) {
    const equal = total / (ascending.length - index)
    if (share > equal) return equal
    total -= share
  }
  return Infinity
}
