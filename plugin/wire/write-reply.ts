import type { Event } from "./events"

/** OpenCode's chunk timeout counts from the last bytes that it saw, so holding a call back must not look like silence. */
const KEEP_ALIVE = ":\n\n"

/** The response that OpenCode gets. It waits for the first event, so that an HTTP error keeps its status. */
export async function writeReply(
  ask: (signal: AbortSignal) => AsyncIterable<Event[]>,
  signal?: AbortSignal | null,
): Promise<Response> {
  const cancelled = new AbortController()
  const batches = ask(signal ? AbortSignal.any([signal, cancelled.signal]) : cancelled.signal)[Symbol.asyncIterator]()
  const next = await batches.next()
  const opening: Event[] = next.done ? [] : next.value
  const [first] = opening
  if (first?.type === "failure" && first.thrown) throw first.thrown.reason
  if (first?.type === "failure" && first.head) return new Response(first.body, first.head)

  let thrown: { reason: unknown } | undefined
  const bytesOf = (events: Event[]) => {
    const last = events.at(-1)
    // An error empties the queue, so the text before it goes first, and the error waits for the next pull.
    if (last?.type === "failure") thrown = last.thrown
    return Buffer.from(events.reduce((text, { raw }) => text + raw, "") || KEEP_ALIVE)
  }
  const source: UnderlyingDefaultSource<Uint8Array> = {
    start: (controller) => controller.enqueue(bytesOf(opening)),
    async pull(controller) {
      if (thrown) throw thrown.reason
      const { done, value } = await batches.next()
      if (done) controller.close()
      else controller.enqueue(bytesOf(value))
    },
    cancel: (reason) => cancelled.abort(reason),
  }
  const head = first?.type === "other" ? first.head : undefined
  const headers = new Headers(head?.headers)
  headers.set("content-type", "text/event-stream")
  return new Response(new ReadableStream(source, { highWaterMark: 0 }), { ...head, headers })
}
