import type { Slot } from "../../pipeline/session"
import { Recent } from "../../runtime/recent"
import { LoopLimit } from "./loop-limit"

const REMEMBERED_INSERTS = 16

/** What the loop guard remembers of a session. */
export class LoopState implements Slot {
  readonly loop = new LoopLimit()
  /** By call id, for the latest reply: the calls that have reached their tools. */
  readonly admitted = new Map<string, { identity: string; isInsert: boolean }>()
  /** The inserts that have succeeded since the user last spoke. */
  inserts = new Recent<string, true>(REMEMBERED_INSERTS)

  onPrompt(): void {
    this.loop.reset()
    this.inserts = new Recent(REMEMBERED_INSERTS)
  }

  onStep(): void {
    this.admitted.clear()
    this.loop.nextReply()
  }
}
