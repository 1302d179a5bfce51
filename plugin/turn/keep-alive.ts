import { isPrivateAddress } from "../window/hosted-providers"
import type { Event } from "../wire/events"

/** How long a first token is waited for. A server that takes longer has hung. */
export const PATIENCE_MS = 3_600_000
const INTERVAL_MS = 1000

/** Whether a provider's first token is waited for: it is the user's own server, and they have set no timeout. */
export function isPatientWith(connection: Record<string, unknown>): boolean {
  const hasTimeout = ["timeout", "headerTimeout", "chunkTimeout"].some((name) => connection[name] !== undefined)
  return !hasTimeout && isPrivateAddress(connection.baseURL)
}

/**
 * Adds an empty batch each second until the model's first token, so that OpenCode's timeouts do not fire.
 * It does so only from `fromMs` after the start.
 */
export function keptAlive(reply: AsyncIterable<Event[]>, fromMs: number): AsyncIterable<Event[]> {
  const batches = reply[Symbol.asyncIterator]()
  const start = Date.now()
  let pending: Promise<IteratorResult<Event[]>> | undefined
  let hasBegun = false

  async function waiting(): Promise<IteratorResult<Event[]>> {
    pending ??= batches.next()
    while (await isSlow(pending)) {
      const waited = Date.now() - start
      if (waited >= fromMs && waited < PATIENCE_MS) return { value: [] }
    }
    const result = await pending
    pending = undefined
    hasBegun = result.done || result.value.some(({ type }) => type !== "other")
    return result
  }
  // Not a generator, which would cost time for each batch of the reply itself.
  return { [Symbol.asyncIterator]: () => ({ next: () => (hasBegun ? batches.next() : waiting()) }) }
}

function isSlow(pending: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, INTERVAL_MS, true)
    const settle = () => {
      clearTimeout(timer)
      resolve(false)
    }
    pending.then(settle, settle)
  })
}
