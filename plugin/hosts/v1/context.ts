import type { Config, Hooks } from "@opencode-ai/plugin"
import { useContextStages } from "../../features/context/stage"
import type { ModelWindow } from "../../features/context/model-window"
import { ModelWindows } from "../../features/context/model-windows"
import { unreadReply } from "../../features/context/reply-room"
import { usesOtherProtocol } from "../../servers/hosted-providers"
import { describeModel, endpointOf, recallWindows, type LiveModel, type LiveProvider } from "./context-model"
import { conversationIn, endsInAnswer, promptOf } from "./context-history"
import { kindOf } from "./fetch-pipeline"
import type { Feature } from "./mount"
import { SessionUsage } from "../../features/context/session-usage"
import { Compaction } from "../../features/context/summary/conversation"
import { keptRequest } from "../../features/context/summary/stage"

/** The types promise a wrapper, which only some hooks get. */
type HookProvider = LiveProvider & { info?: LiveProvider }

/** What the hooks of one compaction tell each other. */
class CompactionHooks {
  /** The turn had ended with the model's answer. */
  followsAnswer = false
  /** The model that is writing a summary which does not pass the pipeline. */
  unreadWriter: ModelWindow | undefined
}

/** Keeps the context inside the model's window. */
export const context: Feature = (runtime, { client }, pipeline): Hooks => {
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

    "chat.message": async () => {
      windows.promptStarted()
      await windows.endPostponements()
    },

    // A subagent's answer may have postponed compaction for the model, and its parent is checked next.
    "tool.execute.after": () => windows.endPostponements(),

    // The user's own /compact takes the number of recent turns that it keeps from the limit.
    event: async ({ event }) => {
      if (event.type === "session.idle") await windows.endPostponements()
    },

    "experimental.chat.messages.transform": runtime.safely("context", (_, { messages }) => {
      const id = messages.at(-1)?.info.sessionID
      if (id) pipeline.session(id).slot(SessionUsage).recordedPrompt = promptOf(messages)
    }),

    "chat.params": runtime.safely("context", async ({ sessionID, agent, model, provider }, params) => {
      const session = pipeline.session(sessionID)
      const isNew = !windows.get(model)
      const window = windowOf(model, provider)
      const before = window.model.rules.maxOutput(model.limit)
      const [isStep, isRead] = [kindOf(agent) === "step", pipeline.reads(model) && !usesOtherProtocol(model.api.npm)]
      if (isStep) session.slot(SessionUsage).stepStarted(window)
      const isUnreadSummary = kindOf(agent) === "compaction" && !isRead && !window.model.hosted
      if (kindOf(agent) !== "other") session.slot(CompactionHooks).unreadWriter = isUnreadSummary ? window : undefined
      if (isStep && !isRead) await window.beforeUnreadStep(session, endpointOf(model, provider.info ?? provider))
      else await window.replan(session, isNew && isRead)
      // Any other number is one that another plugin chose.
      if (params.maxOutputTokens !== before) return
      const prompt = isStep ? session.slot(SessionUsage).recordedPrompt : undefined
      params.maxOutputTokens = isRead ? window.plan.maxReply : unreadReply(window, prompt)
    }),

    "experimental.session.compacting": runtime.safely("context", async ({ sessionID: id }) => {
      const session = pipeline.session(id)
      session.slot(SessionUsage).compactionStarted()
      session.slot(CompactionHooks).followsAnswer = false
      session.slot(Compaction).conversation = undefined
      const { data: messages } = await client.session.messages({ path: { id }, throwOnError: true })
      session.slot(CompactionHooks).followsAnswer = endsInAnswer(messages)
      session.slot(Compaction).started(conversationIn(messages))
    }),

    "experimental.text.complete": runtime.safely("context", ({ sessionID }, output) => {
      const session = pipeline.session(sessionID)
      const writer = session.slot(CompactionHooks).unreadWriter
      if (writer && runtime.settings.checkSummaries) output.text += keptRequest(writer, session, output.text)
    }),

    "experimental.compaction.autocontinue": runtime.safely("context", (compaction, next) => {
      if (compaction.overflow) return
      const window = windowOf(compaction.model, compaction.provider)
      const session = pipeline.session(compaction.sessionID)
      window.reachedPoint(session)
      // The compaction could not be postponed, as when the reply did not pass the pipeline. The turn still stays finished.
      const isFinished = session.slot(CompactionHooks).followsAnswer && !window.model.hosted
      if ((isFinished && runtime.settings.compactionGuard) || window.isCompactingInALoop(session)) next.enabled = false
    }),
  }
}
