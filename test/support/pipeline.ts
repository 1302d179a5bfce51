import { createRuntime } from "../../plugin/runtime/runtime"
import { resolveSettings } from "../../plugin/runtime/settings"
import { useContextStages } from "../../plugin/features/context/stage"
import { useCallStages } from "../../plugin/hosts/call-features"
import { V1Rules } from "../../plugin/hosts/v1/context-rules"
import { Pipeline } from "../../plugin/pipeline/pipeline"
import { ModelWindows } from "../../plugin/features/context/model-windows"
import type { ChatRequest } from "../../plugin/pipeline/wire/chat"
import type { Send } from "../../plugin/pipeline/wire/read-reply"
import { ModelRequest } from "../../plugin/pipeline/wire/request"

const model = { providerID: "local", id: "m" }
/** These options keep the pipeline from asking a server or reading the user's store. */
const OFFLINE = { askServer: false, compactOnEmptyCalls: false }

/** A pipeline with the stages for calls and context, and no OpenCode around it. */
export function pipelineWith(options = {}, log?) {
  const logged: any[] = []
  const failures: unknown[] = []
  const { settings } = resolveSettings([{ where: "here", options: { ...OFFLINE, ...options } }])
  const record = (event, ...parts) =>
    logged.push(Object.assign({ event }, ...parts.filter((part) => typeof part === "object")))
  const runtime = createRuntime(settings, () => {}, log ?? record)
  runtime.failed = (_, error) => void failures.push(error)
  const described = { providerID: "local", modelID: "m", apiID: "m", hosted: false, apply() {} }
  const windows = new ModelWindows(runtime)
  windows.add({ ...described, rules: new V1Rules() })

  const pipeline = new Pipeline()
  useContextStages(runtime, pipeline, windows)
  if (settings.repair) useCallStages(runtime, pipeline)

  function respond(request: ChatRequest, send: Send, { session: id = "one", signal }: any = {}) {
    const session = pipeline.session(id)
    session.stepStarted(model)
    const context = { session, kind: "step" as const, model, endpoint: { baseURL: "http://127.0.0.1:1/v1" } }
    return pipeline.respond(context, new ModelRequest(request), send, signal)
  }
  return { runtime, pipeline, session: pipeline.session("one"), respond, logged, failures }
}
