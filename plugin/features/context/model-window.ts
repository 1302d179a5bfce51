import type { Runtime } from "../../runtime/runtime"
import { serverKey, type Answer, type Endpoint } from "../../servers/ask-server"
import type { CompactionRules } from "./compaction-rules"
import { KnownWindow } from "./known-window"
import { StoredPoint } from "./lowered-point"
import { planLimits, USUAL_OWN_PROMPT, type Facts, type Plan } from "./plan-limits"
import { WindowReport } from "./report"
import type { Save } from "./results/cut-text"
import { ServerProbe } from "./server-probe"
import type { Session } from "../../pipeline/session"
import { SessionUsage } from "./session-usage"

/** One model, as a host describes it. */
export interface ManagedModel extends Pick<Facts, "declared" | "catalogue"> {
  providerID: string
  modelID: string
  /** The id that the server knows it by. */
  apiID: string
  hosted: boolean
  rules: CompactionRules
  /**
   * Gives OpenCode the plan's limit. With no plan, OpenCode's own goes back in force. With `isPostponed`, the session is
   * over the plan's point, but OpenCode is not to compact it yet.
   */
  apply(plan: Plan | undefined, isPostponed?: boolean): void | Promise<void>
}

/** Empty calls at 80,000 tokens lower the point to 60,000, which is also the default. */
const LOWERED_SHARE = 0.75
/** The point is raised after one futile compaction. A second means that it could not be raised. */
const MAX_FUTILE_COMPACTIONS = 2

/** Keeps one model's limits in step with what is known of its window, for the session at hand. */
export class ModelWindow {
  readonly name: string
  readonly report: WindowReport
  plan: Plan
  /** The plan, unless the options leave the limits to OpenCode. */
  inForce: Plan | undefined
  known = new KnownWindow()

  private server: string | undefined
  private lowered: StoredPoint | undefined
  private latest: Session | undefined
  /** What the plan was made from, so that it is made again only when that changes. */
  private basis: string | undefined
  private loggedBasis: string | undefined
  private isPostponed = false

  constructor(
    readonly model: ManagedModel,
    private readonly runtime: Runtime,
    private readonly slowServers: Set<string>,
    /** Saves a text that does not fit the window. */
    readonly save: Save,
  ) {
    this.name = `${model.providerID}/${model.modelID}`
    this.report = new WindowReport(runtime, this)
    this.plan = planLimits(this.facts(), model.rules)
  }

  get probe(): ServerProbe | undefined {
    return this.known.probe
  }

  /** The window's size in tokens, unless it is only a guess. */
  get size(): number | undefined {
    return this.plan.source === "default" ? undefined : this.plan.window || undefined
  }

  /** What a request must fit in. The server may have loaded more or less than the user declared. */
  get realSize(): number | undefined {
    return this.known.size ?? this.size
  }

  /** The address is known only from a request. What was learned at another address is dropped. */
  servedFrom({ baseURL }: Endpoint): this {
    const server = serverKey(baseURL)
    if (server === this.server) return this
    this.server = server
    const { runtime, model, name } = this
    const asks = runtime.settings.askServer && !model.hosted && model.declared?.context !== 0
    this.known = new KnownWindow(
      asks ? new ServerProbe(this.slowServers, (answer) => this.answered(answer)) : undefined,
    )
    if (runtime.settings.compactOnEmptyCalls)
      this.lowered = new StoredPoint(runtime, { server, model: model.apiID, name })
    return this
  }

  /** Asks the server for its window, if that is due, before a request is sent. */
  async beforeRequest(session: Session, endpoint: Endpoint): Promise<void> {
    const { probe } = this.servedFrom(endpoint)
    // A declared window is only checked against the server's, which need not hold a request up.
    if (probe && !this.model.declared?.context) {
      probe.beforeRequest(endpoint)
      await probe.settled
    }
    await this.replan(session, true)
  }

  /** Sets the limits for a step whose traffic we cannot read. Its server can still be asked. */
  async beforeUnreadStep(session: Session, endpoint: Endpoint | undefined): Promise<void> {
    const { hosted, providerID, declared } = this.model
    if (endpoint && !hosted && !this.runtime.settings.excludeProviders.includes(providerID)) {
      session.slot(SessionUsage).ownPrompt = USUAL_OWN_PROMPT
      this.servedFrom(endpoint).probe?.betweenRequests(endpoint)
      if (!declared?.context) await this.probe?.settled
    }
    await this.replan(session)
    this.report.warnOfWindow(session)
  }

  promptStarted(): void {
    this.lowered?.readAgain()
    this.probe?.promptStarted()
  }

  /**
   * Brings OpenCode's limit up to date for `session`. A model has one limit, so this precedes each of OpenCode's checks.
   * A `provisional` plan is made before the server has been asked or the prompt measured, and is not logged.
   */
  async replan(session: Session, provisional = false): Promise<void> {
    this.latest = session
    const facts = this.facts(session)
    const basis = JSON.stringify([facts, this.model.rules.settings])
    if (basis !== this.basis) {
      this.basis = basis
      this.plan = planLimits(facts, this.model.rules)
      const isWanted = this.runtime.settings.defaultLimit || (facts.compactAt ?? facts.lowered)
      this.inForce = this.plan.source !== "default" || isWanted ? this.plan : undefined
    }
    if (!provisional && this.loggedBasis !== basis) {
      this.loggedBasis = basis
      this.report.planned(this.inForce)
    }
    // After a finished answer, a compaction would make the model go on, and a subagent hand back its summary as its
    // answer. So it waits for the next prompt.
    const mayPostpone = this.model.rules.compactsAfterAnswer && this.runtime.settings.compactionGuard
    this.isPostponed = mayPostpone && session.slot(SessionUsage).hasAnsweredOverPoint
    await this.model.apply(this.inForce, this.isPostponed)
  }

  /** Puts the point back in force, before OpenCode checks a new prompt or another session against it. */
  async endPostponement(): Promise<void> {
    if (!this.isPostponed) return
    this.isPostponed = false
    await this.model.apply(this.inForce)
  }

  /** Lowers the compaction point below the depth at which the model's calls came empty, or says how to. */
  emptyCalls(session: Session, depth: number): void {
    const { declared = {}, rules } = this.model
    const compactAt = Math.min(Math.floor(depth * LOWERED_SHARE), this.plan.compactAt)
    const isSetByUser = rules.settings.auto === false || declared.context !== undefined || declared.input
    if (isSetByUser) return this.report.adviseLowering(session, depth, compactAt)
    this.lowered?.lower(compactAt)
    this.report.lowered(session, depth, compactAt)
  }

  /** A session was compacted because it reached the model's point. */
  reachedPoint(session: Session): void {
    const { setBy, compactAt } = this.plan
    this.report.compacted(session)
    // A session that one large result carried over the point says nothing about calls near it.
    if (session.slot(SessionUsage).takeDepthOfWorkingCalls() < compactAt / 2 || setBy !== "lowered") return
    const before = this.lowered?.compactAt
    const usual = planLimits({ ...this.facts(session), lowered: undefined }, this.model.rules).compactAt
    this.lowered?.passed(usual)
    const after = this.lowered?.compactAt
    if (after !== before) this.report.log("point-raised", { "compact-at": after ?? usual })
  }

  /** Whether the session would only compact again if it went on. If so, the user is told. */
  isCompactingInALoop(session: Session): boolean {
    const isLoop =
      this.runtime.settings.compactionGuard && session.slot(SessionUsage).futileCompactions >= MAX_FUTILE_COMPACTIONS
    if (isLoop) this.report.compactionLoop(session)
    return isLoop
  }

  facts(session?: Session): Facts {
    const { compactAt, compactionGuard } = this.runtime.settings
    const { declared, catalogue, hosted } = this.model
    const usage = compactionGuard && session?.slot(SessionUsage).model === this ? session.slot(SessionUsage) : undefined
    return {
      declared,
      catalogue,
      loaded: this.known.loaded,
      learned: this.known.learned,
      compactAt: hosted ? undefined : compactAt,
      lowered: this.lowered?.compactAt,
      ownPrompt: usage?.ownPrompt,
      compactedSize: usage?.compactedSize,
    }
  }

  private answered(answer: Answer): void {
    const { state, server, window }: { state: string; server?: string; window?: number } = answer
    this.report.logChange("window", { state, server, window })
    // A postponement that has ended must not start again.
    if (this.latest && !this.latest.slot(SessionUsage).hasAnsweredOverPoint)
      this.replan(this.latest).catch((error: unknown) => this.runtime.failed("context", error))
  }
}
