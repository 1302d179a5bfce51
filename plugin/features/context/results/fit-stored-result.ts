import type { ToolCall } from "../../../pipeline/session"
import type { ModelWindow } from "../model-window"
import { margin } from "../plan-limits"
import { SessionUsage } from "../session-usage"
import { cutResult } from "./cut-text"
import { LatestReply } from "./latest-reply"
import { largestPrompt, shareOf } from "./room"

/** The tokens that a result needs at least, for one line and the notice of its cut. */
const LEAST_RESULT = 250

/**
 * Cuts a result before OpenCode stores it. This is for an OpenCode that counts new results when it decides to compact:
 * it would summarise a large one away before the model has seen it, and the model would fetch it again and again.
 * `tokens` is what OpenCode will count for the result. Returns `undefined` if the result stays as it is.
 */
export async function fitStoredResult(
  window: ModelWindow,
  call: ToolCall,
  text: string,
  tokens: number,
): Promise<string | undefined> {
  const reply = call.session.slot(LatestReply)
  // The calls that follow, and the size of the session, are known only when the reply has ended.
  if (tokens > LEAST_RESULT) await reply.ended
  // A tool that the code of another tool has called gives its result to that code, and not to the model.
  if (!reply.takeCall(call)) return undefined
  const cut = cutToPoint(window, call, text, tokens)
  reply.resultTokens += cut === undefined ? tokens : cut.length / 4
  return cut
}

function cutToPoint(
  window: ModelWindow,
  { session, tool }: ToolCall,
  text: string,
  tokens: number,
): string | undefined {
  const { tokens: size, resultTokens, openCalls } = session.slot(LatestReply)
  const { ownPrompt = 0, isJustCompacted } = session.slot(SessionUsage)
  const compactAt = window.inForce?.compactAt ?? Infinity
  if (size === undefined || tokens <= LEAST_RESULT) return undefined
  const rest = size + resultTokens
  if (rest + tokens + LEAST_RESULT * (openCalls.length + 1) < compactAt) return undefined
  // When the history has taken most of the room, a compaction is due anyway, and it makes room for more of the result.
  if (size >= compactAt || (size > (ownPrompt + compactAt) / 2 && !isJustCompacted)) return undefined

  const real = window.realSize ?? window.plan.window
  const target = Math.max(compactAt - margin(compactAt) - rest, (compactAt - rest) / 2)
  const cost = shareOf({ target, limit: Math.max(target, largestPrompt(real, rest) - rest) })
  const shown = cutResult(tool, text, { cost, total: 1 / (openCalls.length + 1) }, window.save)
  if (shown === text) return undefined
  session.resultCut(text, shown)
  window.report.resultCut(tool, text, shown)
  return shown
}
