import type { CompactionRules } from "../../window/compaction-point"
import type { Exchange, RequestKind } from "../../window/exchange"
import { Governor, splitModelURL } from "../../window/governor"
import { isHosted } from "../../window/hosted-providers"
import type { ModelWindow } from "../../window/model-window"
import { maxTokensOf, ownPromptTokens, withMaxTokens } from "../../window/token-estimate"
import { Recent } from "../../runtime/recent"
import type { ModelCall, ModelRef } from "./api"
import { readCompactionRules } from "./context-config"
import { ModelLimits, type Inspected } from "./context-limits"
import type { Feature } from "./mount"

const MAX_OPEN_REQUESTS = 1000
const KINDS: Record<ModelCall["kind"], RequestKind> = {
  primary: "step",
  compaction: "compaction",
  title: "other",
  generate: "other",
}

/** Keeps the context inside the model's window. */
export const context: Feature = async (runtime, host) => {
  if (!runtime.settings.context) return
  const governor = new Governor(runtime)
  const limits = new ModelLimits(host)
  const managed = new WeakSet<Inspected>()
  // Keyed by the request's session and kind, because a later hook may replace the request itself.
  const exchanges = new Recent<string, Exchange>(MAX_OPEN_REQUESTS)
  const { directory, project } = host.location
  const rules: CompactionRules = { major: 2 }
  const logged = (error: unknown) => runtime.failed("context", error)

  async function budgetOf(ref: ModelRef, baseURL: string): Promise<ModelWindow> {
    const inspected = await limits.inspect(ref)
    const known = governor.budget(ref.providerID, ref.id)
    if (known && managed.has(inspected)) return known
    managed.add(inspected)
    return governor.manage({
      ...inspected,
      providerID: ref.providerID,
      modelID: ref.id,
      hosted: isHosted({ ...inspected, baseURL }),
      rules,
      apply: (plan) => limits.set(ref, plan?.limit),
    })
  }

  async function beforeRequest(event: ModelCall & { request: Request }): Promise<void> {
    const { request, model, sessionID } = event
    const kind = KINDS[event.kind]
    const session = governor.session(sessionID)
    const budget = await budgetOf(model, request.url)
    if (kind === "step") session.gauge.stepStarted(budget)
    const { baseURL, isChat } = splitModelURL(request.url)
    const endpoint = baseURL ? { baseURL, headers: request.headers, model: budget.model.apiID } : undefined
    if (!endpoint || !isChat || runtime.settings.excludeProviders.includes(model.providerID)) {
      return kind === "step" ? governor.beforeUnreadStep(budget, session, endpoint) : budget.replan(session)
    }

    let body: Promise<string> | undefined
    const text = () => (body ??= request.clone().text())
    if (kind === "step") session.gauge.ownPrompt ??= ownPromptTokens(await text())
    const bytes = Number(request.headers.get("content-length")) || (await text()).length
    const exchange = governor.exchange(budget, session, { kind, endpoint, bytes })
    const key = `${sessionID} ${event.kind}`
    // No hook reports a request that got no response.
    exchanges.get(key)?.failed()
    exchanges.set(key, exchange)
    const assumed = limits.outputOf(model)
    await exchange.open()

    // 2.x fits `max_tokens` to the prompt itself, but only by the limit that it had when it built the request.
    if (kind !== "compaction" && assumed === limits.outputOf(model)) return
    const asked = maxTokensOf(await text())
    if (!asked) return
    const fitting = exchange.fitMaxTokens(Math.min(asked, budget.plan.limit.output), assumed)
    if (fitting === asked) return
    const headers = new Headers(request.headers)
    headers.delete("content-length")
    event.request = new Request(request, { method: "POST", headers, body: withMaxTokens(await text(), fitting) })
  }

  async function afterResponse(event: ModelCall & { response: Response }): Promise<void> {
    const key = `${event.sessionID} ${event.kind}`
    const exchange = exchanges.get(key)
    if (!exchange) return
    exchanges.delete(key)
    await exchange.examine(event.response)
    event.response = exchange.deliver(event.response)
  }

  async function beforeCompaction({ sessionID, model }: { sessionID: string; model: ModelRef }): Promise<void> {
    const session = governor.session(sessionID)
    session.gauge.compactionStarted()
    const budget = governor.budget(model.providerID, model.id)
    if (!budget || session.gauge.overflows) return
    const running = (await host.session.context({ sessionID })).findLast((message) => message.type === "compaction")
    if (running?.status === "running" && running.reason === "auto") governor.reachedPoint(budget, session)
  }

  async function beforePrompt({ sessionID }: { sessionID: string }): Promise<void> {
    governor.promptStarted(sessionID)
    const fresh = await readCompactionRules([project?.directory ?? directory, directory])
    Object.assign(rules, { auto: fresh.auto, reserved: fresh.reserved })
  }

  await limits.register()
  await host.session.hook("prompt", (event) => beforePrompt(event).catch(logged))
  await host.session.hook("compaction", (event) => beforeCompaction(event).catch(logged))
  await host.session.hook("http.request", (event) => beforeRequest(event).catch(logged))
  await host.session.hook("http.response", (event) => afterResponse(event).catch(logged))
}
