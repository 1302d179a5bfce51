import type { Runtime } from "../runtime/runtime"
import { askAgain } from "../features/retry/stage"
import { stopLoops } from "../features/loops/stage"
import { mendCalls } from "../features/calls/stage"
import { mendRequests } from "../features/requests/stage"
import type { Pipeline } from "../pipeline/pipeline"
import { stopRepetition } from "../features/retry/repetition-stage"

/** The stages that mend calls and keep a turn going, as the options allow. */
export function useCallStages(runtime: Runtime, pipeline: Pipeline): void {
  pipeline.use("loops", stopLoops)
  pipeline.use("calls", mendCalls(runtime))
  if (runtime.settings.mendRequests) pipeline.use("requests", mendRequests(runtime))
  if (!runtime.settings.askAgain) return
  pipeline.use("ask-again", askAgain(runtime))
  pipeline.use("repetition", stopRepetition)
}
