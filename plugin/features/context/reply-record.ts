import type { Event, Finish, Tokens } from "../../pipeline/wire/events"
import { tokensIn } from "./token-estimates"

/** Notes what passes in one reply: its size, its calls and how it ends. */
export class ReplyRecord {
  /** Text or a call has gone on to OpenCode, so the request cannot be sent again. Reasoning does no harm if it repeats. */
  hasBegun = false
  private hasCall = false
  private written = ""
  private reported: Tokens | undefined
  private finish: Finish["reason"] | undefined

  /** Each call is added to `calls`. `onResponse` is called when the server has accepted the request. */
  constructor(
    private readonly calls: { id: string; name: string }[],
    private readonly onResponse: () => void,
  ) {}

  push(events: Event[]): Event[] {
    for (const event of events) {
      if (event.type === "text" || event.type === "reasoning") this.written += event.text
      else if (event.type === "call") {
        this.hasCall = true
        for (const { id, name, arguments: text } of event.pieces) {
          this.written += text
          if (id) this.calls.push({ id, name })
        }
      } else if (event.type === "finish") this.finish = event.reason
      else if (event.type === "other" && event.head) this.onResponse()
      // Some servers send zeros rather than nothing.
      else if (event.type === "usage" && event.prompt > 0) this.reported = event
      this.hasBegun ||= event.type === "text" || event.type === "call"
    }
    return events
  }

  /** The server's count. If it gave none, `prompt` is 0 and `completion` an estimate. */
  get usage(): Tokens {
    return this.reported ?? { prompt: 0, completion: tokensIn(Buffer.byteLength(this.written)) }
  }

  /** The reply ends the turn. One that was cut off at the output limit does not count: compacting lets it go on. */
  get isAnswer(): boolean {
    return this.finish === "stop" && !this.hasCall
  }
}
