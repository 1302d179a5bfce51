import type { Runtime } from "../runtime/runtime"
import { askAgain } from "./ask-again"
import { stopLoops } from "./loop-limit"
import { mendCalls } from "./mend-calls"
import { mendRequests } from "./mend-requests"
import type { Pipeline } from "./pipeline"
import { stopRepetition } from "./stop-repetition"

/** The stages that mend calls and keep a turn going, as the options allow. */
export function useCallStages(runtime: Runtime, pipeline: Pipeline): void {
  pipeline.use("loops", stopLoops)
  pipeline.use("calls", mendCalls(runtime))
  if (runtime.settings.mendRequests) pipeline.use("requests", mendRequests(runtime))
  if (!runtime.settings.askAgain) return
  pipeline.use("ask-again", askAgain(runtime))
  pipeline.use("repetition", stopRepetition)
}
