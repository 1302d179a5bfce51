import type { LogFields } from "../runtime/log"
import type { Runtime } from "../runtime/runtime"
import { serverKey, type Answer, type Endpoint } from "./ask-server"
import { withCompactionPoint, type CompactionRules } from "./compaction-point"
import { Notices } from "./notices"
import { planLimits, USUAL_OWN_PROMPT, type Facts, type Plan } from "./plan-limits"
import type { SessionUsage } from "./session-usage"
import { readStore, saveLowered } from "./store"
import { ServerProbe } from "./server-probe"

/** One model, as a host describes it. */
export interface ManagedModel extends Pick<Facts, "declared" | "catalogue"> {
  providerID: string
  modelID: string
  /** The id that the server knows it by. */
  apiID: string
  hosted: boolean
  rules: CompactionRules
  /** Gives OpenCode the plan's limit. With no plan, OpenCode's own goes back in force. */
  apply(plan: Plan | undefined): void | Promise<void>
}

export interface Session {
  id: string
  usage: SessionUsage
}

/** Failures from 80,000 tokens give 60,000, as in the default. */
const LOWERED_SHARE = 0.75
/** The floor is raised after one stall. Two mean that it could not be. */
const MAX_STALLS = 2

/** What is known of one model's window, and the limits that follow for the session at hand. */
export class ModelWindow {
  readonly name: string
  plan: Plan
  probe: ServerProbe | undefined
  learned: number | undefined

  private readonly notices: Notices
  private server: string | undefined
  private lowered: number | undefined
  private storeRead = false
  /** Kept for a store that cannot be written. */
  private unsaved: number | undefined
  private latest: Session | undefined
  private readonly lastLogged = new Map<string, string>()

  constructor(
    readonly model: ManagedModel,
    private readonly runtime: Runtime,
    private readonly slowServers: Set<string>,
  ) {
    this.name = `${model.providerID}/${model.modelID}`
    this.notices = new Notices(model.rules.major, model.providerID, model.modelID)
    this.plan = planLimits(this.facts(), model.rules)
  }

  /** The address is known only from a request. What was learned at another address is dropped. */
  servedFrom({ baseURL }: Endpoint): this {
    const server = serverKey(baseURL)
    if (server === this.server) return this
    this.server = server
    this.learned = this.unsaved = undefined
    this.storeRead = false
    const asks = this.runtime.settings.askServer && !this.model.hosted && this.model.declared?.context !== 0
    this.probe = asks ? new ServerProbe(this.slowServers, (answer) => this.answered(answer)) : undefined
    return this
  }

  /** Sets the limits for a step whose traffic we cannot read. Its server can still be asked. */
  async beforeUnreadStep(session: Session, endpoint: Endpoint | undefined): Promise<void> {
    const { hosted, providerID, declared } = this.model
    if (endpoint && !hosted && !this.runtime.settings.excludeProviders.includes(providerID)) {
      session.usage.ownPrompt = USUAL_OWN_PROMPT
      this.servedFrom(endpoint).probe?.betweenRequests(endpoint)
      if (!declared?.context) await this.probe?.settled
    }
    await this.replan(session)
  }

  /** Another process, or `toolmend reset`, may have changed the store since the last prompt. */
  promptStarted(): void {
    this.storeRead = false
    this.probe?.promptStarted()
  }

  /**
   * Brings OpenCode's limit up to date for `session`. A model has one limit, so this precedes each of OpenCode's checks.
   * A `provisional` plan is made before the server has been asked, and is not logged.
   */
  async replan(session: Session, provisional = false): Promise<void> {
    this.latest = session
    const facts = this.facts(session.usage.model === this ? session.usage : undefined)
    this.plan = planLimits(facts, this.model.rules)
    const { source, window, limit, compactAt, setBy } = this.plan
    const inForce = source !== "default" || this.runtime.settings.defaultLimit || (facts.compactAt ?? facts.lowered)
    const point = compactAt === Infinity ? "never" : compactAt
    const decision = { source, window, output: limit.output, "compact-at": point, by: setBy }
    if (!provisional) this.logChange("limit", inForce ? decision : { source: "none" })
    this.warnOfWindow(session, facts)
    await this.model.apply(inForce ? this.plan : undefined)
  }

  /** Lowers the compaction point below the depth at which the model's calls came empty, or says how to. */
  emptyCalls(session: Session, depth: number): void {
    const { declared = {}, rules, apiID } = this.model
    const compactAt = Math.min(Math.floor(depth * LOWERED_SHARE), this.plan.compactAt)
    const isOff = rules.auto === false || declared.context === 0
    if (isOff || declared.context || declared.input) {
      const { input = compactAt } = isOff ? {} : withCompactionPoint(this.plan.limit, compactAt, rules)
      const advice = isOff ? this.notices.compactItYourself(depth) : this.notices.lowerItYourself(depth, input)
      this.log("empty-calls", { tokens: depth, action: "advised" })
      return this.tell(session, `empty-calls ${session.id}`, advice)
    }
    const point = {
      server: this.server ?? "",
      model: apiID,
      name: this.name,
      compactAt,
      time: new Date().toISOString(),
    }
    const saved = this.runtime.guard("context-store", () => (saveLowered(point), true))
    if (!saved) this.unsaved = Math.min(compactAt, this.unsaved ?? Infinity)
    this.storeRead = false
    this.log("empty-calls", { tokens: depth, action: "lowered", "compact-at": compactAt })
    this.tell(session, `lowered ${compactAt}`, this.notices.lowered(depth, compactAt))
  }

  /** A session was compacted because it reached the model's point. */
  reachedPoint(session: Session): void {
    const { source, setBy, compactAt } = this.plan
    const isDefault = source === "default" && setBy === "window"
    if (isDefault && !this.runtime.settings.defaultLimit) return
    this.log("compaction", { source, "compact-at": compactAt, by: setBy })
    if (isDefault && !this.model.declared?.input) this.tell(session, "default", this.notices.defaultUsed(compactAt))
  }

  /** Whether the session would only compact again if it went on. If so, the user is told. */
  isStalled(session: Session): boolean {
    if (!this.runtime.settings.compactionGuard || session.usage.stalls < MAX_STALLS) return false
    this.log("compaction-stalled", { source: this.plan.source, "compact-at": this.plan.compactAt })
    this.tell(session, `stalled ${session.id}`, this.notices.stalled())
    return true
  }

  tellTooSmall(session: Session, window: number): void {
    const needed = Math.max(session.usage.ownPrompt ?? 0, session.usage.stalledAt ?? 0)
    const declared = this.plan.source === "declared" && this.plan.window <= window
    this.logChange("window-too-small", { window, server: this.probe?.server })
    this.tell(session, `too-small ${window}`, this.notices.tooSmall(window, needed, this.probe?.server, declared))
  }

  /** Tells the user, once for this model and `topic`. */
  private tell(session: Session, topic: string, message: string): void {
    this.runtime.notify(message, { sessionID: session.id, once: `${topic} ${this.name}` })
  }

  log(event: string, fields: LogFields): void {
    this.runtime.log(event, { ...fields, model: this.name })
  }

  /** Logs an event unless it would repeat the last of its kind. */
  logChange(event: string, fields: LogFields): void {
    const text = JSON.stringify(fields)
    if (this.lastLogged.get(event) !== text) this.log(event, fields)
    this.lastLogged.set(event, text)
  }

  private facts(usage?: SessionUsage): Facts {
    const { compactAt, compactionGuard } = this.runtime.settings
    const { declared, catalogue, hosted } = this.model
    // LiteLLM only repeats what its config says, so the server behind it knows better.
    const overruled = this.probe?.server === "litellm" && (this.learned ?? Infinity) < (this.probe.window ?? 0)
    return {
      declared,
      catalogue,
      loaded: overruled ? undefined : this.probe?.window,
      learned: this.learned,
      compactAt: hosted ? undefined : compactAt,
      lowered: this.loweredPoint(),
      ...(compactionGuard && { ownPrompt: usage?.ownPrompt, stalledAt: usage?.stalledAt }),
    }
  }

  private loweredPoint(): number | undefined {
    if (!this.storeRead && this.server && this.runtime.settings.compactOnEmptyCalls) {
      this.storeRead = true
      const points = this.runtime.guard("context-store", () => readStore().lowered)
      this.lowered = points?.find(
        ({ server, model }) => server === this.server && model === this.model.apiID,
      )?.compactAt
    }
    return this.unsaved ?? this.lowered
  }

  private warnOfWindow(session: Session, facts: Facts): void {
    if (!this.runtime.settings.compactionGuard || !facts.ownPrompt) return
    const { source, window, tooSmall, compactAt } = this.plan
    const real = facts.loaded ?? facts.learned ?? Infinity
    if (tooSmall) return this.tellTooSmall(session, window)
    if (source !== "declared" || real >= window) return
    if (planLimits({ ...facts, declared: undefined }, this.model.rules).tooSmall)
      return this.tellTooSmall(session, real)
    if (compactAt < real) return
    this.logChange("limit-over-window", { declared: window, window: real })
    this.tell(session, `over-declared ${real}`, this.notices.overDeclared(window, real))
  }

  private answered(answer: Answer): void {
    this.logChange("window", answer)
    if (this.latest) this.replan(this.latest).catch((error: unknown) => this.runtime.failed("context", error))
  }
}
