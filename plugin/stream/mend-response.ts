import type { ChatRequest } from "./chat"
import { EventSplitter, toEvent } from "./events"
import { Reply, type ReplyObserver, type ReplySettings } from "./reply"

/** OpenCode's chunk timeout counts from the last bytes that it saw, so holding a call back must not look like silence. */
const KEEP_ALIVE = ":\n\n"

/** The response with its calls mended. Errors and replies that are not streamed are given back as they are. */
export function mendResponse(
  response: Response,
  request: ChatRequest,
  settings: ReplySettings,
  observer: ReplyObserver,
): Response {
  if (!isMendable(response) || !response.body) return response
  const reply = new Reply(request, settings, observer)
  const splitter = new EventSplitter()
  const encoder = new TextEncoder()
  const reader = response.body.getReader()
  const mend = (events: string[]) => events.reduce((text, event) => text + reply.push(event), "")
  let broken: { reason: unknown } | undefined

  const body = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        if (broken) throw broken.reason
        let read: Awaited<ReturnType<typeof reader.read>>
        try {
          read = await reader.read()
        } catch (reason) {
          // An error empties the queue, so held text goes first and the error waits for the next pull.
          broken = { reason }
          return controller.enqueue(encoder.encode(reply.abandon() || KEEP_ALIVE))
        }
        if (!read.done) return controller.enqueue(encoder.encode(mend(splitter.push(read.value)) || KEEP_ALIVE))
        const last = mend(splitter.end()) + reply.end()
        if (last) controller.enqueue(encoder.encode(last))
        controller.close()
      },
      cancel: (reason) => reader.cancel(reason),
    },
    { highWaterMark: 0 },
  )
  const headers = new Headers(response.headers)
  headers.delete("content-length")
  headers.delete("content-encoding")
  return new Response(body, { status: response.status, statusText: response.statusText, headers })
}

export function isMendable(response: Response): boolean {
  return response.ok && !response.headers.get("content-type")?.includes("json")
}

/** A reply of our own that says `text` and ends the turn. */
export function closingReply(text: string, model: string | undefined): Response {
  const chunk = (choice: object) =>
    toEvent({ id: "toolmend", object: "chat.completion.chunk", created: 0, model, choices: [{ index: 0, ...choice }] })
  const events = [chunk({ delta: { role: "assistant", content: text } }), chunk({ delta: {}, finish_reason: "stop" })]
  return new Response(`${events.join("")}data: [DONE]\n\n`, { headers: { "content-type": "text/event-stream" } })
}
