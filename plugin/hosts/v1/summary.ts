import type { Hooks } from "@opencode-ai/plugin"
import { Recent } from "../../runtime/recent"
import type { Runtime } from "../../runtime/runtime"
import type { Pipeline } from "../../pipeline/pipeline"
import { handUp, takeSummary } from "../../pipeline/summary"
import type { Screen } from "./screen"

const MAX_SESSIONS = 1000

/** Tells the user what was done in a turn, once it is over. None of it is stored in the session. */
export function summary(runtime: Runtime, screen: Screen, pipeline: Pipeline): Hooks {
  if (!runtime.settings.summary) return {}
  // Parents are learned from events, because `run` would exit before a request for the session was answered.
  const parents = new Recent<string, string>(MAX_SESSIONS)
  const failed = new Recent<string, true>(MAX_SESSIONS)

  function turnEnded(sessionID: string): void {
    const afterError = failed.delete(sessionID) ?? false
    const parentID = parents.get(sessionID)
    if (parentID) return handUp(pipeline.session(sessionID), pipeline.session(parentID))
    const line = takeSummary(pipeline.session(sessionID))
    if (line) screen.inform(line, { afterError })
  }

  return {
    async event({ event: { type, properties } }) {
      if (type === "session.created" || type === "session.updated") {
        const { id, parentID } = properties.info
        if (parentID) parents.set(id, parentID)
      } else if (type === "session.error") {
        const { sessionID, error } = properties
        if (sessionID && error?.name !== "MessageAbortedError") failed.set(sessionID, true)
      } else if (type === "session.status") {
        const { sessionID, status } = properties
        if (status.type === "idle") runtime.guard("summary", () => turnEnded(sessionID))
        // The session is running again, as it does after an overflow, so the error did not end the turn.
        else failed.delete(sessionID)
      }
    },
  }
}
