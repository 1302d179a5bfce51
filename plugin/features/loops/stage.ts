import type { Stage } from "../../pipeline/pipeline"
import { finalError } from "../../pipeline/wire/errors"
import { LoopState } from "./state"

/** Ends the turn once the session has reached the loop limit. It ends with an error, so that a script can tell. */
export const stopLoops: Stage = (next, { session, kind }) => {
  const reason = kind === "step" && session.slot(LoopState).takeStopReason()
  return reason ? async () => [finalError(reason, "loop_stopped")] : next
}
