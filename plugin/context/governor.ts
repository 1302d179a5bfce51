import { Recent } from "../runtime/recent"
import type { Runtime } from "../runtime/runtime"
import { Exchange, type Outgoing } from "./exchange"
import { ModelBudget, type ManagedModel, type Session } from "./model-budget"
import { SessionGauge } from "./session-gauge"

const MAX_SESSIONS = 1000
const MAX_MODELS = 200
const CHAT_PATH = /\/chat\/completions(?=\?|$)/
/** The floor is raised after one stall. Two mean that it could not be. */
const MAX_STALLS = 2

/** Keeps the sessions of one project inside their models' windows. Both hosts drive it. */
export class Governor {
  private readonly sessions = new Recent<string, Session>(MAX_SESSIONS)
  private readonly budgets = new Recent<string, { budget: ModelBudget; prompt: number }>(MAX_MODELS)
  private readonly paces = new Recent<string, { slow: boolean }>(MAX_MODELS)
  private prompts = 0

  constructor(private readonly runtime: Runtime) {
    runtime.callListeners.add(({ sessionID, empty }) => this.sessions.get(sessionID)?.gauge.called(empty))
  }

  session(id: string): Session {
    return this.sessions.get(id) ?? this.sessions.set(id, { id, gauge: new SessionGauge() })
  }

  /** The budget of a model that `manage` has been told of. */
  budget(providerID: string, modelID: string): ModelBudget | undefined {
    const entry = this.budgets.get(`${providerID}/${modelID}`)
    if (entry && entry.prompt !== this.prompts) {
      entry.prompt = this.prompts
      entry.budget.promptStarted()
    }
    return entry?.budget
  }

  manage(model: ManagedModel): ModelBudget {
    const entry = { budget: new ModelBudget(model, this.runtime), prompt: this.prompts }
    return this.budgets.set(`${model.providerID}/${model.modelID}`, entry).budget
  }

  promptStarted(sessionID: string): void {
    this.prompts++
    this.session(sessionID).gauge.promptStarted()
  }

  exchange(budget: ModelBudget, session: Session, request: Outgoing): Exchange {
    budget.servedFrom(
      request.endpoint.baseURL,
      (server) => this.paces.get(server) ?? this.paces.set(server, { slow: false }),
    )
    return new Exchange(this.runtime, budget, session, request)
  }

  /** A session was compacted because it reached the model's point. */
  reachedPoint(budget: ModelBudget, session: Session): void {
    const { source, setBy, compactAt } = budget.plan
    if (source === "default" && setBy === "window" && !this.runtime.settings.defaultLimit) return
    budget.log("compaction", { source, "compact-at": compactAt, by: setBy })
    const isDefault = source === "default" && setBy === "window" && !budget.model.declared?.input
    if (isDefault) budget.tell(session, "default", budget.notices.defaultUsed(compactAt))
  }

  /** Whether the session would only compact again if it went on. If so, the user is told. */
  isStalled(budget: ModelBudget, session: Session): boolean {
    if (!this.runtime.settings.compactionGuard || session.gauge.stalls < MAX_STALLS) return false
    budget.log("compaction-stalled", { source: budget.plan.source, "compact-at": budget.plan.compactAt })
    budget.tell(session, `stalled ${session.id}`, budget.notices.stalled())
    return true
  }
}

/** The provider's base URL, if `url` is that of a chat completion. */
export function chatBaseURL(url: string): string | undefined {
  return CHAT_PATH.test(url) ? url.replace(CHAT_PATH, "") : undefined
}
