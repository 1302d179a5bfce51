import type { Config, Hooks } from "@opencode-ai/plugin"
import { maxOutput } from "../../window/compaction-point"
import type { RequestKind } from "../../window/exchange"
import { Governor, splitModelURL } from "../../window/governor"
import type { ModelWindow, Session } from "../../window/model-window"
import { ownPromptTokens, promptBytes } from "../../window/token-estimate"
import { sendWithinWindow } from "../../window/send-within-window"
import { Recent } from "../../runtime/recent"
import { describeModel, endpointOf, recallWindows, type LiveModel, type LiveProvider } from "./context-model"
import type { Feature } from "./mount"
import { wrapProviderFetch, type Fetch } from "./provider-fetch"

type HookProvider = LiveProvider & { info?: LiveProvider }

interface Ticket {
  budget: ModelWindow
  session: Session
  kind: RequestKind
  assumedOutput: number
}

/** Ties a request to its model and purpose, which its body does not give. It is removed before the request leaves. */
const TICKET_HEADER = "x-toolmend-request"
const MAX_OPEN_REQUESTS = 1000

/** Keeps the context inside the model's window. */
export const context: Feature = (runtime): Hooks => {
  if (!runtime.settings.context) return {}
  const governor = new Governor(runtime)
  const models = new Map<string, LiveModel>()
  const wrapped = new Set<string>()
  const tickets = new Recent<string, Ticket>(MAX_OPEN_REQUESTS)
  let config: Config = {}

  function budgetOf(model: LiveModel, provider: HookProvider): ModelWindow {
    const name = `${model.providerID}/${model.id}`
    models.set(name, model)
    const current = () => models.get(name) ?? model
    return (
      governor.budget(model.providerID, model.id) ??
      governor.manage(describeModel(runtime, config, infoOf(provider), current))
    )
  }

  const withinWindow =
    (next: Fetch): Fetch =>
    (input, init) => {
      const headers = new Headers(init?.headers)
      const ticket = tickets.get(headers.get(TICKET_HEADER) ?? "")
      if (!ticket) return next(input, init)
      headers.delete(TICKET_HEADER)
      // A `fetch` that the user set may expect the plain object that the SDK passes.
      const plain = { ...init, headers: Object.fromEntries(headers) }
      const { budget, session, kind } = ticket
      const { body } = plain
      const { baseURL, isChat } = splitModelURL(input instanceof Request ? input.url : String(input))
      if (typeof body !== "string" || !baseURL || !isChat) return next(input, plain)

      const exchange = runtime.guard("context-request", () => {
        if (kind === "step") session.gauge.ownPrompt = ownPromptTokens(body)
        const endpoint = { baseURL, headers, model: budget.model.apiID, fetch: next }
        return governor.exchange(budget, session, { kind, endpoint, bytes: promptBytes(body) })
      })
      if (!exchange) return next(input, plain)
      return sendWithinWindow(runtime, { ...ticket, exchange, body, send: (body) => next(input, { ...plain, body }) })
    }

  /** A hook whose failure is logged, and leaves OpenCode to carry on. */
  const safely =
    <Args extends unknown[]>(hook: (...args: Args) => void | Promise<void>) =>
    async (...args: Args): Promise<void> => {
      try {
        await hook(...args)
      } catch (error) {
        runtime.failed("context", error)
      }
    }

  return {
    config: safely((loaded) => {
      config = loaded
      wrapProviderFetch(config, runtime.settings, (next, providerID) => {
        wrapped.add(providerID)
        return withinWindow(next)
      })
      if (runtime.settings.askServer) recallWindows(config)
    }),

    "chat.message": safely(({ sessionID }) => governor.promptStarted(sessionID)),

    "chat.params": safely(async ({ sessionID, agent, model, provider }, params) => {
      const session = governor.session(sessionID)
      const isNew = !governor.budget(model.providerID, model.id)
      const budget = budgetOf(model, provider)
      const before = maxOutput(model.limit, budget.model.rules)
      const [isStep, isRead] = [kindOf(agent) === "step", wrapped.has(model.providerID)]
      if (isStep) session.gauge.stepStarted(budget)
      if (isStep && !isRead) await governor.beforeUnreadStep(budget, session, endpointOf(model, infoOf(provider)))
      else await budget.replan(session, isNew && isRead)
      if (params.maxOutputTokens === before) params.maxOutputTokens = maxOutput(model.limit, budget.model.rules)
    }),

    "chat.headers": safely(({ sessionID, agent, model }, { headers }) => {
      const budget = governor.budget(model.providerID, model.id)
      if (!budget || !wrapped.has(model.providerID)) return
      const assumedOutput = maxOutput(model.limit, budget.model.rules)
      const id = (headers[TICKET_HEADER] = crypto.randomUUID())
      tickets.set(id, { budget, session: governor.session(sessionID), kind: kindOf(agent), assumedOutput })
    }),

    "experimental.session.compacting": safely(({ sessionID }) => governor.session(sessionID).gauge.compactionStarted()),

    "experimental.compaction.autocontinue": safely(({ sessionID, model, provider, overflow }, next) => {
      if (overflow) return
      const [budget, session] = [budgetOf(model, provider), governor.session(sessionID)]
      governor.reachedPoint(budget, session)
      if (governor.isStalled(budget, session)) next.enabled = false
    }),
  }
}

/** The types promise a wrapper, which only some hooks get. */
function infoOf(provider: HookProvider): LiveProvider {
  return provider.info ?? provider
}

function kindOf(agent: string): RequestKind {
  return agent === "compaction" ? "compaction" : agent === "title" || agent === "summary" ? "other" : "step"
}
