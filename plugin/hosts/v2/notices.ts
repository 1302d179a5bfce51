import type { Pipeline } from "../../turn/pipeline"
import type { Context } from "./api"

const PREFIX = "[toolmend] "

/**
 * 2.x gives a server plugin no toast, so a notice is a message in the session. One that is posted during a turn's
 * last step has the model asked again, so it waits until another step is certain, or the session is idle.
 */
export class Notices {
  constructor(
    private readonly context: Context,
    private readonly pipeline: Pipeline,
    private readonly failed: (error: unknown) => void,
  ) {}

  async start(): Promise<void> {
    const { session, tool } = this.context
    await session.hook("prompt", ({ sessionID }) => this.post(sessionID))
    await tool.hook("execute.before", ({ sessionID }) => this.post(sessionID))
    // A notice is for the user: the model would take it for an instruction.
    for (const request of ["context", "compaction"] as const) {
      await session.hook(request, (event) => {
        event.messages = event.messages.filter(
          ({ role, content }) => role !== "user" || !content[0]?.text?.startsWith(PREFIX),
        )
      })
    }
  }

  show(message: string, sessionID: string): void {
    this.pipeline.session(sessionID).notices.push(PREFIX + message)
    this.context.session
      .wait({ sessionID })
      .then(() => this.post(sessionID))
      .catch(this.failed)
  }

  private async post(sessionID: string): Promise<void> {
    for (const text of this.pipeline.session(sessionID).notices.splice(0)) {
      await this.context.session.synthetic({ sessionID, text, description: text, resume: false }).catch(this.failed)
    }
  }
}
