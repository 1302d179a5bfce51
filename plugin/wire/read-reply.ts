import { failure } from "./errors"
import type { Ask, Event } from "./events"
import { readEvent } from "./read-event"
import { EventSplitter } from "./sse"

export type Send = (body: string, signal: AbortSignal) => Promise<Response>

/** Asks the server. It never throws, and hangs up when it is aborted or left before the reply's end. */
export function askOver(send: Send): Ask {
  return async function* (request, outer) {
    const left = new AbortController()
    const signal = AbortSignal.any([outer, left.signal])
    let isOver = false
    try {
      const response = await send(request.text, signal)
      const head = headOf(response)
      if (!response.ok) return yield [failure(await response.text(), head)]
      const reader = (response.body ?? new Blob().stream()).getReader()
      const hangUp = () => void reader.cancel(signal.reason).catch(() => {})
      signal.addEventListener("abort", hangUp)
      yield [{ type: "other", raw: "", head }]

      const splitter = new EventSplitter()
      while (!isOver) {
        const { done, value } = await reader.read()
        if (done) signal.throwIfAborted()
        const events: Event[] = []
        for (const text of done ? splitter.end() : splitter.push(value)) events.push(...readEvent(text))
        if (done) events.push({ type: "end", raw: "" })
        const last = events.findIndex(({ type }) => type === "end" || type === "failure")
        isOver = last >= 0
        // A server that has said all is left to close by itself, or it would log a lost client.
        if (isOver) void drain(reader).catch(() => {})
        yield isOver ? events.slice(0, last + 1) : events
      }
    } catch (reason) {
      yield [{ type: "failure", body: "", raw: "", thrown: { reason } }]
    } finally {
      if (!isOver) left.abort()
    }
  }
}

async function drain(reader: ReadableStreamDefaultReader): Promise<void> {
  while (!(await reader.read()).done);
}

function headOf({ status, statusText, headers: sent }: Response): ResponseInit {
  const headers = new Headers(sent)
  headers.delete("content-length")
  headers.delete("content-encoding")
  return { status, statusText, headers }
}
