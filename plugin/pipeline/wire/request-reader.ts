import { Recent } from "../../runtime/recent"
import type { ChatRequest, Message } from "./chat"
import { ModelRequest } from "./request"

/** A request. `tail` is the text that follows its last message. */
interface Parsed {
  request: ModelRequest
  tail: string
}

/** Each holds a whole conversation, and few sessions run at once. */
const MAX_SESSIONS = 4

/** Reads requests for streamed chat completions. Most only add messages to the session's last, so only those are parsed. */
export class RequestReader {
  private readonly latest = new Recent<string, Parsed>(MAX_SESSIONS)

  read(sessionID: string, text: string): ModelRequest | undefined {
    const earlier = this.latest.delete(sessionID)
    const extended = earlier && withAddedMessages(earlier, text)
    if (extended) return this.latest.set(sessionID, extended).request
    const body = JSON.parse(text) as ChatRequest
    if (!body.stream || !Array.isArray(body.messages)) return undefined
    const [request, tail] = [new ModelRequest(body, text), tailOf(body)]
    if (text.slice(-tail.length) === tail) this.latest.set(sessionID, { request, tail })
    return request
  }
}

/** The end of the messages and the fields after them, as `JSON.stringify` spells them. */
function tailOf(body: ChatRequest): string {
  const fields = Object.entries(body)
  const after = fields.slice(fields.findIndex(([key]) => key === "messages") + 1)
  return after.length ? `],${JSON.stringify(Object.fromEntries(after)).slice(1)}` : "]}"
}

function withAddedMessages({ request, tail }: Parsed, text: string): Parsed | undefined {
  const earlier = request.text
  const [start, end] = [earlier.length - tail.length, text.length - tail.length]
  if (end <= start) return undefined
  if (text[start] !== "," || text.slice(end) !== tail || text.slice(0, start) !== earlier.slice(0, start))
    return undefined
  try {
    const added = JSON.parse(`[${text.slice(start + 1, end)}]`) as Message[]
    return { request: request.extendedBy(added, text), tail }
  } catch {
    // More than messages came in between.
    return undefined
  }
}
