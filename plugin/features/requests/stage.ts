import type { Runtime } from "../../runtime/runtime"
import { finalError } from "../../pipeline/wire/errors"
import type { Event, Failure } from "../../pipeline/wire/events"
import type { ModelRequest } from "../../pipeline/wire/request"
import { isParserError } from "../../servers/parser-errors"
import type { Stage } from "../../pipeline/pipeline"
import * as shapes from "../../pipeline/wire/reshape"
import { rejectionOf } from "../../servers/rejections"
import type { Rejection } from "../../servers/server"

type Kind = Rejection["kind"]

/** The shape that avoids each kind of rejection. */
const REPAIRS: Record<Kind, shapes.Reshape> = {
  "system-messages": shapes.withOneSystemMessage,
  "system-role": shapes.withoutSystemRole,
  prefill: shapes.withoutPrefill,
  roles: shapes.withAlternatingRoles,
  "parallel-calls": shapes.withOneCallPerMessage,
  history: shapes.withReadableHistory,
  schema: shapes.withPlainSchemas,
  "no-tools": (body) => body,
}

/**
 * Sends a request that the server rejected once more, in a shape that the server accepts. Later requests for the same
 * model get that shape at once.
 */
export function repairRequests(runtime: Runtime): Stage {
  const rejectedBy = new Map<string, Kind[]>()
  const repaired = (request: ModelRequest, kinds: Kind[]) =>
    runtime.guard("request", () => kinds.reduce((each, kind) => each.reshaped(REPAIRS[kind]), request)) ?? request

  return (next, { model: { providerID, id } }) =>
    async (original, signal, emit) => {
      const model = `${providerID}/${id}`
      const known = rejectedBy.get(model) ?? []
      const kinds = [...known]
      let request = repaired(original, kinds)
      for (;;) {
        let hasBegun = false
        const ending = await next(request, signal, (events) => {
          hasBegun ||= events.some(isPastLoading)
          emit(events)
        })
        const failure = hasBegun ? undefined : failureIn(ending)
        const rejection = failure && !isParserError(failure) ? rejectionOf(failure) : undefined
        if (!failure) {
          for (const kind of kinds.slice(known.length)) runtime.log("request-mended", { kind, model })
          rejectedBy.set(model, kinds)
        }
        if (!rejection) return ending
        const again = kinds.includes(rejection.kind) ? request : repaired(request, [rejection.kind])
        if (again.text === request.text) {
          // The error is made final, because OpenCode would otherwise send the same request five more times.
          const { advice } = rejection
          return advice ? [finalError(`The server turned the request down. ${advice}`, "request_rejected")] : ending
        }
        kinds.push(rejection.kind)
        request = again
      }
    }
}

/** Reasoning does not show that the request was accepted: llama-swap sends its progress as reasoning while it loads. */
function isPastLoading({ type }: Event): boolean {
  return type !== "other" && type !== "reasoning"
}

function failureIn(events: Event[]): Failure | undefined {
  const first = events.find(isPastLoading)
  return first?.type === "failure" ? first : undefined
}
