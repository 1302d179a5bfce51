import { parseArgs } from "node:util"
import { isMainThread } from "node:worker_threads"
import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import { Recent } from "../../runtime/recent"
import type { Runtime } from "../../runtime/runtime"
import type { Pipeline } from "../../turn/pipeline"
import { handUp, takeSummary } from "../../turn/summary"

const MAX_SUBAGENTS = 1000
const TOAST_MS = 6000

/** Tells the user what was done in a turn, once it is over. None of it is stored in the session. */
export function summary(runtime: Runtime, { client }: PluginInput, pipeline: Pipeline): Hooks {
  if (!runtime.settings.summary) return {}
  // From events, since `run` exits before a question to the server is answered.
  const parents = new Recent<string, string>(MAX_SUBAGENTS)

  function turnEnded(sessionID: string): void {
    const parentID = parents.get(sessionID)
    if (parentID) return handUp(pipeline.session(sessionID), pipeline.session(parentID))
    const message = takeSummary(pipeline.session(sessionID))
    if (!message) return
    if (isPlainRun()) process.stderr.write(`${message}\n`)
    else client.tui.showToast({ body: { message, variant: "info", duration: TOAST_MS } }).catch(() => {})
  }

  return {
    async event({ event }) {
      if (event.type === "session.created" || event.type === "session.updated") {
        const { id, parentID } = event.properties.info
        if (parentID) parents.set(id, parentID)
      } else if (event.type === "session.status" && event.properties.status.type === "idle") {
        runtime.guard("summary", () => turnEnded(event.properties.sessionID))
      }
    },
  }
}

/** `opencode run` with output for people. A script may well read stderr along with the JSON. */
function isPlainRun(): boolean {
  const { positionals, values } = parseArgs({ strict: false, options: { format: { type: "string" } } })
  // The terminal UI runs plugins in a worker, and an interactive run owns the screen.
  return isMainThread && !process.stdin.isRaw && positionals.includes("run") && values.format !== "json"
}
