import { useContextStages } from "../../features/context/stage"
import { isHosted } from "../../servers/hosted-providers"
import type { ModelWindow } from "../../features/context/model-window"
import { ModelWindows } from "../../features/context/model-windows"
import { splitModelURL } from "../../pipeline/wire/request"
import type { ModelCall, ModelRef } from "./api"
import { readCompactionSettings } from "./context-config"
import { conversationIn } from "./context-history"
import { ModelLimits, type Inspected } from "./context-limits"
import { fitResults } from "./context-results"
import { V2Rules } from "./context-rules"
import { isRead, kindOf } from "./http-pipeline"
import type { Feature } from "./mount"
import { SessionUsage } from "../../features/context/session-usage"
import { Compaction } from "../../features/context/summary/conversation"

/** Keeps the context inside the model's window. */
export const context: Feature = async (runtime, host, pipeline) => {
  if (!runtime.settings.context) return
  const windows = new ModelWindows(runtime)
  const limits = new ModelLimits(host)
  const managed = new WeakSet<Inspected>()
  const { directory, project } = host.location
  const rules = new V2Rules()

  useContextStages(runtime, pipeline, windows)

  async function windowOf(ref: ModelRef, baseURL: string): Promise<ModelWindow> {
    const inspected = await limits.inspect(ref)
    const known = windows.get(ref)
    if (known && managed.has(inspected)) return known
    managed.add(inspected)
    return windows.add({
      ...inspected,
      providerID: ref.providerID,
      modelID: ref.id,
      hosted: isHosted({ ...inspected, baseURL }),
      rules,
      // 2.x does not compact by `output`, and fits `max_tokens` to the prompt itself.
      apply: (plan) => limits.set(ref, plan && { ...plan.limit, output: plan.maxReply }),
    })
  }

  async function beforeRequest(event: ModelCall & { request: Request }): Promise<void> {
    const { request, model, sessionID } = event
    const [session, isStep] = [pipeline.session(sessionID), kindOf(event) === "step"]
    if (isStep) await limits.setLifted(false)
    const window = await windowOf(model, request.url)
    if (isStep) session.slot(SessionUsage).stepStarted(window)
    if (isRead(runtime, event)) return
    const { baseURL } = splitModelURL(request.url)
    const endpoint = baseURL ? { baseURL, headers: request.headers, model: window.model.apiID } : undefined
    await (isStep ? window.beforeUnreadStep(session, endpoint) : window.replan(session))
  }

  async function beforeCompaction({ sessionID, model }: { sessionID: string; model: ModelRef }): Promise<void> {
    const session = pipeline.session(sessionID)
    session.slot(SessionUsage).compactionStarted()
    const messages = await host.session.context({ sessionID })
    session.slot(Compaction).started(conversationIn(messages))
    const running = messages.findLast((message) => message.type === "compaction")
    if (running?.status === "running" && running.reason === "auto" && !session.slot(SessionUsage).overflows)
      windows.get(model)?.reachedPoint(session)
  }

  async function beforePrompt({ sessionID }: { sessionID: string }): Promise<void> {
    windows.promptStarted()
    rules.settings = await readCompactionSettings([project?.directory ?? directory, directory])
    // Until a session has a reply, 2.x measures it with OpenCode's own prompt, though a shorter one may be sent.
    // There is nothing to compact yet, so our limits are lifted until its first request.
    if (pipeline.session(sessionID).model !== undefined || !limits.areInForce) return
    if (!(await host.session.context({ sessionID })).some(({ type }) => type === "assistant"))
      await limits.setLifted(true)
  }

  await limits.register()
  await host.session.hook("prompt", runtime.safely("context", beforePrompt))
  await host.session.hook("compaction", runtime.safely("context", beforeCompaction))
  await host.session.hook("http.request", runtime.safely("context", beforeRequest))
  if (runtime.settings.fitResults) await fitResults(runtime, host, pipeline)
}
