import type { Chunk } from "./chat"
import { toEvent } from "./events"

const CUT_SHORT = /^(?:length|max_tokens|model_length|content_filter|error|abort)$/i

/** How a reply ends: its finish reason and its usage, which wait until the calls have gone out. */
export class Ending {
  reason: string | undefined
  private usedTokens = 0
  private finishing: Chunk | undefined
  private trailer = ""

  constructor(private readonly maxTokens: number | undefined) {}

  get isCut(): boolean {
    return CUT_SHORT.test(this.reason ?? "") || (this.usedTokens > 0 && this.usedTokens >= (this.maxTokens || Infinity))
  }

  note(chunk: Chunk, reason: string | null | undefined): void {
    this.usedTokens = chunk.usage?.completion_tokens ?? this.usedTokens
    // Some servers send a reason with each chunk. One that tells of a cut stands.
    if (reason && !CUT_SHORT.test(this.reason ?? "")) this.reason = reason
  }

  /** Keeps a chunk that has no text or call in it. The first one with a choice will carry the finish reason. */
  hold(chunk: Chunk): void {
    if (!this.finishing && chunk.choices?.[0] && !chunk.choices[0].index) this.finishing = chunk
    else this.trailer += toEvent(chunk)
  }

  /** The held events, with the finish reason that fits what went out. `blank` carries it if no chunk can. */
  release(hasCalls: boolean, blank: Chunk): string {
    // With no call to answer, `tool_calls` would have the model asked again, for ever.
    const withoutCalls = this.reason === "tool_calls" ? "stop" : this.reason
    const reason = hasCalls && this.reason !== "content_filter" ? "tool_calls" : withoutCalls
    const chunk = this.finishing ?? blank
    const choices = chunk.choices?.map((choice, index) => (index ? choice : { ...choice, finish_reason: reason }))
    return (reason ? toEvent({ ...chunk, choices }) : "") + this.trailer
  }
}
