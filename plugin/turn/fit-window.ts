import type { Runtime } from "../runtime/runtime"
import { Exchange } from "../window/exchange"
import type { ModelWindow } from "../window/model-window"
import { tokensIn } from "../window/session-usage"
import { SmallerRequests } from "../window/smaller-request"
import type { Ask, Event, Tokens } from "../wire/events"
import { usageEvent } from "../wire/make-events"
import type { ModelRequest } from "../wire/request"
import type { Turn } from "./pipeline"

/** Fits a request to the model's window, and learns from the reply. */
export function fitWindow(runtime: Runtime, window: ModelWindow, next: Ask, turn: Turn): Ask {
  const { session, kind } = turn
  const logged = (error: unknown) => runtime.failed("context-request", error)

  return async function* (whole, signal) {
    if (kind === "step") session.usage.ownPrompt ??= tokensIn(whole.ownBytes)
    if (kind === "step") session.window = window
    const endpoint = { ...turn.endpoint, model: window.model.apiID }
    const exchange = new Exchange(runtime, window, session, { kind, endpoint, bytes: whole.bytes })
    await exchange.open().catch(logged)
    const smaller = new SmallerRequests(exchange, whole)

    const fitted = runtime.guard("context-request", () => exchange.fit(whole)) ?? whole
    let request: ModelRequest | undefined = fitted
    while (request) {
      const sent: ModelRequest = request
      request = undefined
      let reported: Tokens | undefined
      let written = ""
      let hasBegun = false
      for await (const events of next(sent, signal)) {
        for (const event of events) {
          if (event.type === "text" || event.type === "reasoning") written += event.text
          else if (event.type === "call") written += event.pieces.map((piece) => piece.arguments).join("")
          else if (event.type === "other" && event.head) window.probe?.afterResponse(endpoint)
          // Some servers send zeros rather than nothing.
          else if (event.type === "usage" && event.prompt > 0) reported = event
          hasBegun ||= written !== "" || event.type === "call"
        }
        const last = events.at(-1)
        if (last?.type === "end") {
          const usage = reported ?? { prompt: 0, completion: tokensIn(Buffer.byteLength(written)) }
          const estimate = await exchange.replied(usage).catch(logged)
          if (estimate) events.splice(-1, 0, usageEvent(estimate))
        } else if (last?.type === "failure") {
          // If a smaller request could not be sent, the overflow that led to it stands.
          const wasNotSent = sent !== fitted && last.thrown && !hasBegun && !signal.aborted
          if (!wasNotSent) await exchange.failed(last, sent.maxTokens).catch(logged)
          const mayRetry = !wasNotSent && !hasBegun && runtime.settings.recoverOverflow
          request = mayRetry ? runtime.guard("context-request", () => smaller.after(sent)) : undefined
          if (request) break
          const replacement: Event | undefined = runtime.guard("context-reply", () => exchange.replacementError())
          if (replacement) events.splice(-1, 1, replacement)
        }
        yield events
      }
    }
  }
}
