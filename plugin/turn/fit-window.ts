import type { Runtime } from "../runtime/runtime"
import { Exchange } from "../window/exchange"
import type { ModelWindow } from "../window/model-window"
import { MIN_OUTPUT } from "../window/plan-limits"
import { tokensIn } from "../window/session-usage"
import type { Ask, Event, Tokens } from "../wire/events"
import { usageEvent } from "../wire/make-events"
import type { ModelRequest } from "../wire/request"
import type { Turn } from "./pipeline"

/** The share of what should fit that each further try keeps, since the size is only an estimate. */
const SHORTER_TRIES = [0.85, 0.55, 0.3]
const OMISSION = "\n\n[The middle of the conversation is left out: it does not fit the model's window.]\n\n"

/** Fits a request to the model's window, and learns from the reply. */
export function fitWindow(runtime: Runtime, window: ModelWindow, next: Ask, turn: Turn): Ask {
  const { session, kind, assumedOutput = 0 } = turn
  const logged = (error: unknown) => runtime.failed("context-request", error)

  return async function* (whole, signal) {
    if (kind === "step") session.usage.ownPrompt ??= tokensIn(whole.ownBytes)
    if (kind === "step") session.window = window
    const endpoint = { ...turn.endpoint, model: window.model.apiID }
    const exchange = new Exchange(runtime, window, session, { kind, endpoint, bytes: whole.bytes, assumedOutput })
    await exchange.open().catch(logged)

    let request: ModelRequest | undefined = runtime.guard("context-request", () => exchange.fit(whole)) ?? whole
    for (let tries = 0; request; tries++) {
      const sent: ModelRequest = request
      request = undefined
      let reported: Tokens | undefined
      let written = ""
      for await (const events of next(sent, signal)) {
        for (const event of events) {
          if (event.type === "text" || event.type === "reasoning") written += event.text
          else if (event.type === "call") written += event.pieces.map((piece) => piece.arguments).join("")
          else if (event.type === "other" && event.head) window.probe?.afterResponse(endpoint)
          // Some servers send zeros rather than nothing.
          else if (event.type === "usage" && event.prompt > 0) reported = event
        }
        const last = events.at(-1)
        if (last?.type === "end") {
          const usage = reported ?? { prompt: 0, completion: tokensIn(Buffer.byteLength(written)) }
          const estimate = await exchange.replied(usage).catch(logged)
          if (estimate) events.splice(-1, 0, usageEvent(estimate))
        } else if (last?.type === "failure") {
          await exchange.failed(last).catch(logged)
          const mayRetry = last.head && runtime.settings.recoverOverflow
          request = mayRetry ? runtime.guard("context-request", () => retryOf(exchange, whole, sent, tries)) : undefined
          if (request) break
          const replacement: Event | undefined = runtime.guard("context-reply", () => exchange.replacementError())
          if (replacement) events.splice(-1, 1, replacement)
        }
        yield events
      }
    }
  }
}

/** A request that may fit where `sent` did not, if compacting is not the answer. 2.x makes these by itself. */
function retryOf(exchange: Exchange, whole: ModelRequest, sent: ModelRequest, tries: number): ModelRequest | undefined {
  const { overflow, window, request } = exchange
  if (!overflow || window.model.rules.major === 2) return undefined
  const { source, compactAt, limit, tooSmall } = window.plan

  // A declared output can be so large that the declared point says nothing about what fits.
  const promptFits =
    exchange.promptTokens < Math.min(source === "declared" ? Infinity : compactAt, overflow.window ?? 0)
  if (tries === 0 && overflow.countsOutput && promptFits && !tooSmall) {
    const smaller = exchange.fit(whole)
    if ((smaller.maxTokens ?? 0) < (sent.maxTokens ?? 0)) {
      window.log("overflow", { window: overflow.window, action: "retry" })
      return smaller
    }
  }

  // If the request for a summary overflows too, as after a switch to a smaller model, 1.x gives the session up.
  const share = SHORTER_TRIES[tries]
  if (request.kind !== "compaction" || !share) return undefined
  const room = Math.min(overflow.window ?? window.plan.window, exchange.promptTokens + limit.output)
  const output = Math.max(MIN_OUTPUT, Math.min(limit.output, Math.floor(room / 4)))
  if (room <= output) return undefined
  window.log("overflow", { window: overflow.window, action: "shorten" })
  return shortened(whole, share * Math.min(1, (room - output) / exchange.promptTokens)).withMaxTokens(output)
}

/** A request for a summary, cut to `share` of its conversation. Both ends stay: they hold the task and the instructions. */
export function shortened(request: ModelRequest, share: number): ModelRequest {
  const { transcript } = request
  const kept = Math.floor(transcript.length * share)
  const head = Math.floor(kept / 4)
  const cut = transcript.slice(0, head) + OMISSION + transcript.slice(transcript.length - (kept - head))
  // The round trip replaces half a character left at either cut, which some servers reject.
  return request.withTranscript(Buffer.from(cut).toString())
}
