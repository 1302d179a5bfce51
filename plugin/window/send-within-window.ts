import type { Runtime } from "../runtime/runtime"
import type { Exchange, RequestKind } from "./exchange"
import type { ModelWindow } from "./model-window"
import { MIN_OUTPUT } from "./plan-limits"
import { maxTokensOf, shortened, withMaxTokens } from "./token-estimate"

export interface Sending {
  exchange: Exchange
  budget: ModelWindow
  kind: RequestKind
  body: string
  /** The output limit that OpenCode built the request with. */
  assumedOutput: number
  send(body: string): Promise<Response>
}

/** The share of what should fit that each further try keeps, since the size is only an estimate. */
const SHORTER_TRIES = [0.85, 0.55, 0.3]

/**
 * Sends a request for a host that neither fits `max_tokens` to the prompt nor shortens a request for a summary.
 * Only a failure of `send` is thrown.
 */
export async function sendWithinWindow(runtime: Runtime, sending: Sending): Promise<Response> {
  const { exchange } = sending
  const logged = (error: unknown) => runtime.failed("context-request", error)
  await exchange.open().catch(logged)
  let body = runtime.guard("context-request", () => fitted(sending)) ?? sending.body
  for (let tries = 0; ; tries++) {
    const response = await sending.send(body).catch((error: unknown) => {
      exchange.failed()
      throw error
    })
    await exchange.examine(response).catch(logged)
    const retry =
      runtime.settings.recoverOverflow && runtime.guard("context-request", () => retryOf(sending, body, tries))
    if (!retry) return runtime.guard("context-reply", () => exchange.deliver(response)) ?? response
    body = retry
  }
}

function fitted({ exchange, body, assumedOutput }: Sending): string {
  const asked = maxTokensOf(body)
  const fitting = asked && exchange.fitMaxTokens(asked, assumedOutput)
  return fitting && fitting !== asked ? withMaxTokens(body, fitting) : body
}

/** A request that may fit where `sent` did not, if compacting is not the answer. */
function retryOf(sending: Sending, sent: string, tries: number): string | undefined {
  const { exchange, budget, kind } = sending
  const { overflow } = exchange
  if (!overflow) return undefined
  const { source, window, compactAt, limit, tooSmall } = budget.plan

  // A declared output can be so large that the declared point says nothing about what fits.
  const promptFits =
    exchange.promptTokens < Math.min(source === "declared" ? Infinity : compactAt, overflow.window ?? 0)
  if (tries === 0 && overflow.countsOutput && promptFits && !tooSmall) {
    const smaller = fitted(sending)
    if ((maxTokensOf(smaller) ?? 0) < (maxTokensOf(sent) ?? 0)) {
      budget.log("overflow", { window: overflow.window, action: "retry" })
      return smaller
    }
  }

  // If the request for a summary overflows too, as after a switch to a smaller model, 1.x gives the session up.
  const share = SHORTER_TRIES[tries]
  if (kind !== "compaction" || !share) return undefined
  const room = Math.min(overflow.window ?? window, exchange.promptTokens + limit.output)
  const output = Math.max(MIN_OUTPUT, Math.min(limit.output, Math.floor(room / 4)))
  if (room <= output) return undefined
  budget.log("overflow", { window: overflow.window, action: "shorten" })
  return withMaxTokens(shortened(sending.body, share * Math.min(1, (room - output) / exchange.promptTokens)), output)
}
