import { Recent } from "../runtime/recent"
import type { Runtime } from "../runtime/runtime"
import type { Endpoint } from "./ask-server"
import { Exchange, type Outgoing } from "./exchange"
import { ModelWindow, type ManagedModel, type Session } from "./model-window"
import { USUAL_OWN_PROMPT } from "./plan-limits"
import { SessionUsage } from "./session-usage"

const MAX_SESSIONS = 1000
const MAX_MODELS = 200
const MODEL_PATH = /\/(chat\/completions|responses|messages)(?=\?|$)/
/** The floor is raised after one stall. Two mean that it could not be. */
const MAX_STALLS = 2

/** Keeps the sessions of one project inside their models' windows. Both hosts drive it. */
export class Governor {
  private readonly sessions = new Recent<string, Session>(MAX_SESSIONS)
  private readonly budgets = new Recent<string, { budget: ModelWindow; prompt: number }>(MAX_MODELS)
  private readonly paces = new Recent<string, { slow: boolean }>(MAX_MODELS)
  private prompts = 0

  constructor(private readonly runtime: Runtime) {
    runtime.callListeners.add(({ sessionID, empty }) => this.sessions.get(sessionID)?.gauge.called(empty))
  }

  session(id: string): Session {
    return this.sessions.get(id) ?? this.sessions.set(id, { id, gauge: new SessionUsage() })
  }

  /** The budget of a model that `manage` has been told of. */
  budget(providerID: string, modelID: string): ModelWindow | undefined {
    const entry = this.budgets.get(`${providerID}/${modelID}`)
    if (entry && entry.prompt !== this.prompts) {
      entry.prompt = this.prompts
      entry.budget.promptStarted()
    }
    return entry?.budget
  }

  manage(model: ManagedModel): ModelWindow {
    const entry = { budget: new ModelWindow(model, this.runtime), prompt: this.prompts }
    return this.budgets.set(`${model.providerID}/${model.modelID}`, entry).budget
  }

  promptStarted(sessionID: string): void {
    this.prompts++
    this.session(sessionID).gauge.promptStarted()
  }

  exchange(budget: ModelWindow, session: Session, request: Outgoing): Exchange {
    this.locate(budget, request.endpoint)
    return new Exchange(this.runtime, budget, session, request)
  }

  /** Sets the limits for a step whose traffic we cannot read. Its server can still be asked. */
  async beforeUnreadStep(budget: ModelWindow, session: Session, endpoint: Endpoint | undefined): Promise<void> {
    const { hosted, providerID, declared } = budget.model
    if (endpoint && !hosted && !this.runtime.settings.excludeProviders.includes(providerID)) {
      session.gauge.ownPrompt = USUAL_OWN_PROMPT
      this.locate(budget, endpoint)
      budget.watch?.betweenRequests(endpoint)
      if (!declared?.context) await budget.watch?.settled
    }
    await budget.replan(session)
  }

  /** A session was compacted because it reached the model's point. */
  reachedPoint(budget: ModelWindow, session: Session): void {
    const { source, setBy, compactAt } = budget.plan
    if (source === "default" && setBy === "window" && !this.runtime.settings.defaultLimit) return
    budget.log("compaction", { source, "compact-at": compactAt, by: setBy })
    const isDefault = source === "default" && setBy === "window" && !budget.model.declared?.input
    if (isDefault) budget.tell(session, "default", budget.notices.defaultUsed(compactAt))
  }

  /** Whether the session would only compact again if it went on. If so, the user is told. */
  isStalled(budget: ModelWindow, session: Session): boolean {
    if (!this.runtime.settings.compactionGuard || session.gauge.stalls < MAX_STALLS) return false
    budget.log("compaction-stalled", { source: budget.plan.source, "compact-at": budget.plan.compactAt })
    budget.tell(session, `stalled ${session.id}`, budget.notices.stalled())
    return true
  }

  private locate(budget: ModelWindow, { baseURL }: Endpoint): void {
    budget.servedFrom(baseURL, (server) => this.paces.get(server) ?? this.paces.set(server, { slow: false }))
  }
}

/** The provider's base URL, if `url` is that of a request to a model, and whether that is a chat completion. */
export function splitModelURL(url: string): { baseURL?: string; isChat: boolean } {
  const api = MODEL_PATH.exec(url)?.[1]
  return { baseURL: api && url.replace(MODEL_PATH, ""), isChat: api === "chat/completions" }
}
