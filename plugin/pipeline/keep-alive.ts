import { isPrivateAddress } from "../servers/hosted-providers"
import type { Ask, Event } from "./wire/events"

/** How long a first token is waited for. A server that takes longer has hung. */
export const PATIENCE_MS = 3_600_000
/** OpenCode gives up after 300 s. Nothing is sent until shortly before, so that an HTTP error can keep its status. */
const BEFORE_TIMEOUT_MS = 280_000
const INTERVAL_MS = 1000

/** Whether a provider's first token is waited for: it is the user's own server, and they have set no timeout. */
export function isPatientWith(connection: Record<string, unknown>): boolean {
  const hasTimeout = ["timeout", "headerTimeout", "chunkTimeout"].some((name) => connection[name] !== undefined)
  return !hasTimeout && isPrivateAddress(connection.baseURL)
}

/** Adds an empty batch each second until the model's first token, so that OpenCode's timeouts do not fire. */
export function keptAlive(next: Ask): Ask {
  return (request, signal, emit) => {
    const start = Date.now()
    let hasBegun = false
    const timer = setInterval(() => {
      const waited = Date.now() - start
      if (!hasBegun && waited >= BEFORE_TIMEOUT_MS && waited < PATIENCE_MS) emit([])
    }, INTERVAL_MS)
    const watch = (events: Event[]) => {
      hasBegun ||= events.some(({ type }) => type !== "other")
      emit(events)
    }
    return next(request, signal, watch).finally(() => clearInterval(timer))
  }
}
