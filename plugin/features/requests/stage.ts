import type { Runtime } from "../../runtime/runtime"
import { finalError } from "../../pipeline/wire/errors"
import type { Event, Failure } from "../../pipeline/wire/events"
import type { ModelRequest } from "../../pipeline/wire/request"
import { isParserError } from "../../servers/parser-errors"
import type { Stage } from "../../pipeline/pipeline"
import { rejectionOf, type Rejection } from "./rejections"

/** Sends a request that the server turned down again, in a shape that it takes. From then on that shape goes first. */
export function mendRequests(runtime: Runtime): Stage {
  const rejectedBy = new Map<string, Rejection[]>()
  const mended = (request: ModelRequest, rejections: Rejection[]) =>
    runtime.guard("request", () =>
      rejections.reduce((each, { reshape }) => (reshape ? each.reshaped(reshape) : each), request),
    ) ?? request

  return (next, { model: { providerID, id } }) =>
    async (original, signal, emit) => {
      const model = `${providerID}/${id}`
      const known = rejectedBy.get(model) ?? []
      const rejections = [...known]
      let request = mended(original, rejections)
      for (;;) {
        let hasBegun = false
        const ending = await next(request, signal, (events) => {
          hasBegun ||= events.some(({ type }) => type !== "other")
          emit(events)
        })
        const failure = hasBegun ? undefined : failureIn(ending)
        const rejection = failure && !isParserError(failure) ? rejectionOf(failure) : undefined
        if (!failure) {
          for (const { kind } of rejections.slice(known.length)) runtime.log("request-mended", { kind, model })
          rejectedBy.set(model, rejections)
        }
        if (!rejection) return ending
        const again = rejections.includes(rejection) ? request : mended(request, [rejection])
        if (again.text === request.text) {
          // Final, since OpenCode would send the same request five more times.
          const { advice } = rejection
          return advice ? [finalError(`The server turned the request down. ${advice}`, "request_rejected")] : ending
        }
        rejections.push(rejection)
        request = again
      }
    }
}

function failureIn(events: Event[]): Failure | undefined {
  const first = events.find(({ type }) => type !== "other")
  return first?.type === "failure" ? first : undefined
}
