import { Recent } from "../../runtime/recent"
import type { ChatRequest, Message } from "./chat"
import { ModelRequest } from "./request"

/** A request. `tail` is the text that follows its last message. */
interface Parsed {
  request: ModelRequest
  tail: string
}

/** Each cached request holds a whole conversation, so only a few are kept. */
const MAX_SESSIONS = 4

/** Parses streamed chat requests. Most extend the session's previous one, and then only the new messages are parsed. */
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
    // The added text is not only messages, so the caller parses the whole request.
    return undefined
  }
}
