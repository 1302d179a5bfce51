import type { Runtime } from "../../runtime/runtime"
import { Exchange } from "./exchange"
import type { ModelWindow } from "./model-window"
import type { ModelWindows } from "./model-windows"
import { SessionUsage, tokensIn } from "./session-usage"
import { SmallerRequests } from "./smaller-request"
import type { Ask, Event, Tokens } from "../../pipeline/wire/events"
import { usageEvent } from "../../pipeline/wire/make-events"
import type { Pipeline, RequestContext } from "../../pipeline/pipeline"

/** Adds the context feature's stages, which act on the models in `windows`. */
export function useContextStages(runtime: Runtime, pipeline: Pipeline, windows: ModelWindows): void {
  const use = (name: Parameters<Pipeline["use"]>[0], stage: typeof fitWindow) =>
    pipeline.use(name, (next, context) => {
      const window = windows.get(context.model)
      return window ? stage(runtime, window, next, context) : next
    })
  use("find-window", findWindow)
  use("window", fitWindow)
}

/** Learns the model's window before any other stage sees the request, and tells them in `session.window`. */
function findWindow(runtime: Runtime, window: ModelWindow, next: Ask, context: RequestContext): Ask {
  const { session, kind } = context
  return async (request, signal, emit) => {
    const endpoint = { ...context.endpoint, model: window.model.apiID }
    await window.beforeRequest(session, endpoint).catch((error: unknown) => runtime.failed("context-request", error))
    if (kind === "step") session.window = window.size
    return next(request, signal, emit)
  }
}

/** Fits a request to the model's window, and learns from the reply. */
function fitWindow(runtime: Runtime, window: ModelWindow, next: Ask, context: RequestContext): Ask {
  const { session, kind } = context
  const logged = (error: unknown) => runtime.failed("context-request", error)

  return async (whole, signal, emit) => {
    if (kind === "step") session.slot(SessionUsage).measureOwnPrompt(whole)
    const endpoint = { ...context.endpoint, model: window.model.apiID }
    const exchange = new Exchange(runtime, window, session, { kind, endpoint, bytes: whole.bytes })
    await window.replan(session).catch(logged)
    const smaller = new SmallerRequests(exchange, whole)

    const fitted = runtime.guard("context-request", () => exchange.fit(whole)) ?? whole
    for (let sent = fitted; ;) {
      let reported: Tokens | undefined
      let written = ""
      let hasBegun = false
      const watched = (events: Event[]) => {
        for (const event of events) {
          if (event.type === "text" || event.type === "reasoning") written += event.text
          else if (event.type === "call") for (const piece of event.pieces) written += piece.arguments
          else if (event.type === "other" && event.head) window.probe?.afterResponse(endpoint)
          // Some servers send zeros rather than nothing.
          else if (event.type === "usage" && event.prompt > 0) reported = event
          hasBegun ||= written !== "" || event.type === "call"
        }
        return events
      }
      const ending = watched(await next(sent, signal, (events) => emit(watched(events))))
      const last = ending.at(-1)
      if (last?.type !== "failure") {
        const usage = reported ?? { prompt: 0, completion: tokensIn(Buffer.byteLength(written)) }
        const estimate = await exchange.replied(usage).catch(logged)
        return estimate ? ending.toSpliced(-1, 0, usageEvent(estimate)) : ending
      }
      // If a smaller request could not be sent, the overflow that led to it stands.
      const wasNotSent = sent !== fitted && last.thrown && !hasBegun && !signal.aborted
      if (!wasNotSent) await exchange.failed(last, sent.maxTokens).catch(logged)
      const mayRetry = !wasNotSent && !hasBegun && runtime.settings.recoverOverflow
      const again = mayRetry && runtime.guard("context-request", () => smaller.after(sent))
      if (!again) return ending.with(-1, runtime.guard("context-reply", () => exchange.replacementError()) ?? last)
      sent = again
    }
  }
}
