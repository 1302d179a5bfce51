import type { Config, Hooks } from "@opencode-ai/plugin"
import { useContextStages } from "../../features/context/stage"
import type { ModelWindow } from "../../features/context/model-window"
import { ModelWindows } from "../../features/context/model-windows"
import { unreadReply } from "../../features/context/reply-room"
import { describeModel, endpointOf, recallWindows, type LiveModel, type LiveProvider } from "./context-model"
import { promptOf } from "./context-prompt"
import { kindOf } from "./fetch-pipeline"
import type { Feature } from "./mount"
import { SessionUsage } from "../../features/context/session-usage"

/** The types promise a wrapper, which only some hooks get. */
type HookProvider = LiveProvider & { info?: LiveProvider }

/** Keeps the context inside the model's window. */
export const context: Feature = (runtime, _, pipeline): Hooks => {
  if (!runtime.settings.context) return {}
  const windows = new ModelWindows(runtime)
  const models = new Map<string, LiveModel>()
  let config: Config = {}

  useContextStages(runtime, pipeline, windows)

  function windowOf(model: LiveModel, provider: HookProvider): ModelWindow {
    const name = `${model.providerID}/${model.id}`
    models.set(name, model)
    const current = () => models.get(name) ?? model
    return windows.get(model) ?? windows.add(describeModel(runtime, config, provider.info ?? provider, current))
  }

  return {
    config: runtime.safely("context", (loaded) => {
      config = loaded
      if (runtime.settings.askServer) recallWindows(config)
    }),

    "chat.message": async () => windows.promptStarted(),

    "experimental.chat.messages.transform": runtime.safely("context", (_, { messages }) => {
      const id = messages.at(-1)?.info.sessionID
      if (id) pipeline.session(id).slot(SessionUsage).recordedPrompt = promptOf(messages)
    }),

    "chat.params": runtime.safely("context", async ({ sessionID, agent, model, provider }, params) => {
      const session = pipeline.session(sessionID)
      const isNew = !windows.get(model)
      const window = windowOf(model, provider)
      const before = window.model.rules.maxOutput(model.limit)
      const [isStep, isRead] = [kindOf(agent) === "step", pipeline.reads(model)]
      if (isStep) session.slot(SessionUsage).stepStarted(window)
      if (isStep && !isRead) await window.beforeUnreadStep(session, endpointOf(model, provider.info ?? provider))
      else await window.replan(session, isNew && isRead)
      // Any other number is one that another plugin chose.
      if (params.maxOutputTokens !== before) return
      const prompt = isStep ? session.slot(SessionUsage).recordedPrompt : undefined
      params.maxOutputTokens = isRead ? window.plan.maxReply : unreadReply(window, prompt)
    }),

    "experimental.session.compacting": async ({ sessionID }) =>
      pipeline.session(sessionID).slot(SessionUsage).compactionStarted(),

    "experimental.compaction.autocontinue": runtime.safely("context", (compaction, next) => {
      if (compaction.overflow) return
      const window = windowOf(compaction.model, compaction.provider)
      const session = pipeline.session(compaction.sessionID)
      window.reachedPoint(session)
      if (window.isCompactingInALoop(session)) next.enabled = false
    }),
  }
}
