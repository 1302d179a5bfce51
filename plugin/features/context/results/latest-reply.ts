import type { ToolCall } from "../../../pipeline/session"

/** The reply to a session's latest step, and the results that its calls have brought so far. */
export class LatestReply {
  ended: Promise<unknown> = Promise.resolve()
  /** The size of the prompt and the reply together, once the reply has ended well. */
  tokens: number | undefined
  resultTokens = 0
  /** The calls that have no result yet. */
  openCalls: { id: string; name: string }[] = []

  /** Starts a new reply with `ask`, and forgets the one before. */
  follow<Result>(ask: () => Promise<Result>): Promise<Result> {
    this.tokens = undefined
    this.resultTokens = 0
    this.openCalls = []
    const reply = ask()
    this.ended = reply.catch(() => {})
    return reply
  }

  /** Notes that a call has its result. Returns false if it is not one of this reply's open calls. */
  takeCall({ id, tool }: ToolCall): boolean {
    const index = this.openCalls.findIndex((call) => call.id === id && call.name === tool)
    if (index >= 0) this.openCalls.splice(index, 1)
    return index >= 0
  }
}
