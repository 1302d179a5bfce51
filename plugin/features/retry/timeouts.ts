import type { Timeouts } from "../../pipeline/pipeline"
import type { Ask } from "../../pipeline/wire/events"

/** What OpenCode 1.x waits, where the user has set nothing. */
const DEFAULT_MS = 300_000
/** A later try ends this long before the timeout of the whole request, so that the first reply can still be closed. */
const MARGIN_MS = 500
const MAX_TICK_MS = 250

/**
 * Applies the user's timeouts to a later try, and keeps OpenCode's own timers from firing meanwhile.
 * Those would make an error of the whole reply, while this makes a failure of the one try.
 */
export function withTimeouts(next: Ask, timeouts: Timeouts, startedAt: number): Ask {
  const limitOf = (value: unknown, unset: number) =>
    value === false ? Infinity : typeof value === "number" && value > 0 ? value : unset
  const headerMs = limitOf(timeouts.headerTimeout, DEFAULT_MS)
  const chunkMs = limitOf(timeouts.chunkTimeout, DEFAULT_MS)
  const deadline = startedAt + limitOf(timeouts.timeout, Infinity) - MARGIN_MS

  return async (request, signal, emit) => {
    const timedOut = new AbortController()
    let silentUntil = Date.now() + headerMs
    const tick = () => {
      if (Date.now() < Math.min(silentUntil, deadline)) emit([])
      else timedOut.abort(new DOMException("The request timed out.", "TimeoutError"))
    }
    const timer = setInterval(tick, Math.min(MAX_TICK_MS, chunkMs / 4))
    try {
      return await next(request, AbortSignal.any([signal, timedOut.signal]), (events) => {
        silentUntil = Date.now() + chunkMs
        emit(events)
      })
    } finally {
      clearInterval(timer)
    }
  }
}
