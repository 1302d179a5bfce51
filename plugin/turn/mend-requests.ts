import type { Runtime } from "../runtime/runtime"
import { finalError } from "../wire/errors"
import type { Event, Failure } from "../wire/events"
import type { ModelRequest } from "../wire/request"
import { isParserError } from "./parser-errors"
import type { Stage } from "./pipeline"
import { rejectionOf, type Rejection } from "./rejections"

/** Sends a request that the server turned down again, in a shape that it takes. From then on that shape goes first. */
export function mendRequests(runtime: Runtime): Stage {
  const rejectedBy = new Map<string, Rejection[]>()
  const mended = (request: ModelRequest, rejections: Rejection[]) =>
    runtime.guard("request", () =>
      rejections.reduce((each, { reshape }) => (reshape ? each.reshaped(reshape) : each), request),
    ) ?? request

  return (next, { model: { providerID, id } }) =>
    async function* (original, signal) {
      const model = `${providerID}/${id}`
      const known = rejectedBy.get(model) ?? []
      const rejections = [...known]
      let request = mended(original, rejections)
      for (;;) {
        const batches = next(request, signal)[Symbol.asyncIterator]()
        const opening = yield* untilOutput(batches)
        const failure = failureIn(opening)
        const rejection = failure && !isParserError(failure) ? rejectionOf(failure) : undefined
        if (!failure) {
          for (const { kind } of rejections.slice(known.length)) runtime.log("request-mended", { kind, model })
          rejectedBy.set(model, rejections)
        }
        if (!rejection) {
          yield opening
          return yield* { [Symbol.asyncIterator]: () => batches }
        }
        const again = rejections.includes(rejection) ? request : mended(request, [rejection])
        if (again.text === request.text) {
          // Final, since OpenCode would send the same request five more times.
          const { advice } = rejection
          return yield advice
            ? [finalError(`The server turned the request down. ${advice}`, "request_rejected")]
            : opening
        }
        rejections.push(rejection)
        request = again
      }
    }
}

/** Passes on what comes before the model's output, and gives the first batch that has some, or a failure. */
async function* untilOutput(batches: AsyncIterator<Event[]>): AsyncGenerator<Event[], Event[]> {
  for (;;) {
    const result = await batches.next()
    if (result.done) return []
    if (result.value.some(({ type }) => type !== "other")) return result.value
    yield result.value
  }
}

function failureIn(events: Event[]): Failure | undefined {
  const first = events.find(({ type }) => type !== "other")
  return first?.type === "failure" ? first : undefined
}
