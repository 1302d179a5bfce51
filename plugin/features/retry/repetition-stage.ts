import type { Event } from "../../pipeline/wire/events"
import { END, finishEvent } from "../../pipeline/wire/make-events"
import type { Stage } from "../../pipeline/pipeline"
import { RepetitionDetector } from "./repetition"

/** A reply that ends this soon by itself was not endless, and hanging up would have saved nothing. */
const GRACE_MS = 250

/** Hangs up on a reply that has stopped saying anything new, which frees the GPU. It ends as if the server had noticed. */
export const stopRepetition: Stage = (next, { kind }) => {
  if (kind !== "step") return next
  return async (request, signal, emit) => {
    const text = new RepetitionDetector("text", request.prompt)
    const reasoning = new RepetitionDetector("reasoning", request.prompt)
    const calls = new RepetitionDetector("arguments", request.prompt)
    const isDegenerate = (event: Event) => {
      if (event.type === "call") return event.pieces.some((piece) => calls.push(piece.arguments))
      return event.type === "text" ? text.push(event.text) : event.type === "reasoning" && reasoning.push(event.text)
    }
    let deadline: number | undefined
    const judged = (events: Event[]) => {
      if (deadline === undefined && events.some(isDegenerate)) deadline = Date.now() + GRACE_MS
      return deadline === undefined ? events : events.map(blamingRepetition)
    }
    const hangUp = new AbortController()
    const ending = await next(request, AbortSignal.any([signal, hangUp.signal]), (events) => {
      emit(judged(events))
      if (deadline === undefined || Date.now() <= deadline) return
      const last = events.at(-1)?.type
      if (last !== "finish" && last !== "usage") hangUp.abort()
    })
    return hangUp.signal.aborted && !signal.aborted ? [finishEvent("repetition"), END] : judged(ending)
  }
}

function blamingRepetition(event: Event): Event {
  return event.type === "finish" && event.reason === "limit" ? { ...event, reason: "repetition" } : event
}
