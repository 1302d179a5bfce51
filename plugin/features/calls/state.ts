import type { Slot } from "../../pipeline/session"
import type { Tools } from "./tools"

/** What the calls feature remembers of a session. */
export class CallState implements Slot {
  /** The tools of the latest step, where the host says which they are. */
  tools: () => Tools = () => new Map()
  /** The latest reply came through the pipeline, so the tool hook need not check its calls again. */
  wasCheckedInStream = false
  /** By call id, for the latest reply: the message that refuses a call, or the note that follows its result. */
  readonly refusals = new Map<string, string>()
  readonly notes = new Map<string, string>()

  onStep(): void {
    this.refusals.clear()
    this.notes.clear()
  }
}
