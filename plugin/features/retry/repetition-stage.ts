import type { Call, CallPiece, Event } from "../../pipeline/wire/events"
import { END, finishEvent } from "../../pipeline/wire/make-events"
import type { Stage } from "../../pipeline/pipeline"
import { countIn, RepetitionDetector } from "./repetition"
import { argumentsOf, identityOfCall } from "../../pipeline/call-identity"
import { isRecord } from "../../runtime/json-schema"

/** A reply that ends this soon by itself was not endless, and hanging up would have saved nothing. */
const GRACE_MS = 250

/** No task needs one reply to hold the same call this often, unless the user has named a count. */
const MAX_COPIES_OF_A_CALL = 16

/** Counts the copies of each call in one reply. A call is complete when the next begins. */
class RepeatedCalls {
  private readonly copies = new Map<string, number>()
  private current: Call = { name: "", arguments: "" }

  constructor(private readonly wanted: number) {}

  /** Says whether a call has now come too often. */
  push({ name, arguments: piece }: CallPiece): boolean {
    let copies = 0
    // Some servers repeat the name with each piece, so a name starts a new call only after whole JSON.
    if (name !== "" && this.current.arguments.trimEnd().endsWith("}") && isRecord(argumentsOf(this.current))) {
      const identity = identityOfCall(this.current)
      copies = (this.copies.get(identity) ?? 0) + 1
      this.copies.set(identity, copies)
      this.current.arguments = ""
    }
    this.current = { name: name || this.current.name, arguments: this.current.arguments + piece }
    return copies > Math.max(MAX_COPIES_OF_A_CALL, this.wanted)
  }
}

/** Hangs up on a reply that has stopped saying anything new, which frees the GPU. It ends as if the server had noticed. */
export const stopRepetition: Stage = (next, { kind }) => {
  if (kind !== "step") return next
  return async (request, signal, emit) => {
    const wanted = countIn(request.prompt)
    const repeatedCalls = new RepeatedCalls(wanted)
    const text = new RepetitionDetector("text", wanted)
    const reasoning = new RepetitionDetector("reasoning", wanted)
    const calls = new RepetitionDetector("arguments", wanted)
    const isEndless = (event: Event) => {
      if (event.type === "call")
        return event.pieces.some((piece) => repeatedCalls.push(piece) || calls.push(piece.arguments))
      return event.type === "text" ? text.push(event.text) : event.type === "reasoning" && reasoning.push(event.text)
    }
    let deadline: number | undefined
    const judged = (events: Event[]) => {
      if (deadline === undefined && events.some(isEndless)) deadline = Date.now() + GRACE_MS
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
