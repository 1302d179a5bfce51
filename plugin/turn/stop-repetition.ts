import type { Event } from "../wire/events"
import { END, finishEvent } from "../wire/make-events"
import type { Stage } from "./pipeline"
import { RepetitionDetector } from "./repetition"

/** A reply that ends this soon by itself was not endless, and hanging up would have saved nothing. */
const GRACE_MS = 250

/** Hangs up on a reply that has stopped saying anything new, which frees the GPU. It ends as if the server had noticed. */
export const stopRepetition: Stage = (next, { kind }) => {
  if (kind !== "step") return next
  return async function* (request, signal) {
    const text = new RepetitionDetector("text")
    const reasoning = new RepetitionDetector("reasoning")
    const calls = new RepetitionDetector("arguments")
    const isDegenerate = (event: Event) => {
      if (event.type === "call") return event.pieces.some((piece) => calls.push(piece.arguments))
      return event.type === "text" ? text.push(event.text) : event.type === "reasoning" && reasoning.push(event.text)
    }
    let deadline: number | undefined
    for await (const events of next(request, signal)) {
      if (deadline === undefined && events.some(isDegenerate)) deadline = Date.now() + GRACE_MS
      yield deadline === undefined ? events : events.map(blamingRepetition)
      const last = events.at(-1)?.type
      if (last === "end" || last === "failure") return
      if (deadline !== undefined && last !== "finish" && last !== "usage" && Date.now() > deadline) break
    }
    yield [finishEvent("repetition"), END]
  }
}

function blamingRepetition(event: Event): Event {
  return event.type === "finish" && event.reason === "limit" ? { ...event, reason: "repetition" } : event
}
