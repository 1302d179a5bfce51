import type { Stage } from "../../pipeline/pipeline"
import { closingReply } from "../../pipeline/wire/make-events"
import { LoopState } from "./state"

/** Ends the turn with a reply of our own, once the session has reached the limit. */
export const stopLoops: Stage = (next, { session, kind }) => {
  const notice = kind === "step" && session.slot(LoopState).loop.takeStop()
  return notice ? async () => closingReply(notice) : next
}
