import type { Runtime } from "../runtime/runtime"
import { enlargeAdvice } from "./advice"
import type { Endpoint } from "./ask-server"
import type { ModelWindow, Session } from "./model-window"
import { finalError, readOverflow, recognisedError, type Overflow } from "./overflow-errors"
import { MIN_OUTPUT } from "./plan-limits"
import { watchReply, type Usage } from "./watch-reply"

/** A `step` is a request of the agent's loop. `other` is a title or the like, which says nothing about the session. */
export type RequestKind = "step" | "compaction" | "other"

export interface Outgoing {
  kind: RequestKind
  endpoint: Endpoint
  /** See `promptBytes`. */
  bytes: number
}

/** These are never about the size of a request, whatever they say. */
const OTHER_FAILURES = [401, 402, 403, 404, 429]

/** One request to a model and its response. */
export class Exchange {
  /** Set when the response was an overflow error. */
  overflow: Overflow | undefined

  constructor(
    private readonly runtime: Runtime,
    private readonly budget: ModelWindow,
    private readonly session: Session,
    private readonly request: Outgoing,
  ) {}

  /** Learns the window, if that is due, before the request is sent. */
  async open(): Promise<void> {
    const { watch, model } = this.budget
    // A declared window is only checked against the server's, which need not hold a request up.
    if (watch && !model.declared?.context) {
      watch.beforeRequest(this.request.endpoint)
      await watch.settled
    }
    await this.budget.replan(this.session)
  }

  get promptTokens(): number {
    return Math.max(this.session.gauge.estimate(this.request.bytes), this.overflow?.promptTokens ?? 0)
  }

  /** The `max_tokens` that fits beside the prompt. `assumed` is the output limit that OpenCode built the request with. */
  fitMaxTokens(asked: number, assumed: number): number {
    const { source, window, limit, tooSmall } = this.budget.plan
    // Any other number is one that the user or another plugin chose.
    const wanted = asked === assumed ? limit.output : asked
    const enforced = source === "server" ? window : this.budget.learned
    if (!enforced) return Math.min(asked, wanted)
    const prompt = Math.max(this.promptTokens, this.session.gauge.estimate(this.request.bytes, !tooSmall))
    return Math.min(wanted, Math.max(MIN_OUTPUT, enforced - prompt))
  }

  failed(): void {
    this.budget.watch?.requestFailed()
  }

  /** Learns what an error response teaches. Call it before `deliver`. */
  async examine(response: Response): Promise<void> {
    this.overflow = undefined
    if (response.ok) return this.budget.watch?.afterResponse(this.request.endpoint)
    this.failed()
    if (!OTHER_FAILURES.includes(response.status)) await this.learn(await response.clone().text())
  }

  /** The response that OpenCode is to get. */
  deliver(response: Response): Response {
    const { status, statusText, headers, body } = response
    if (this.request.kind === "other") return response
    if (!response.ok) {
      const error = this.replacementError(false)
      return error ? new Response(error, { status: 400, headers: { "content-type": "application/json" } }) : response
    }
    if (!body || headers.get("content-type")?.includes("json")) return response
    const logged = (error: unknown) => {
      this.runtime.failed("context-reply", error)
      return undefined
    }
    const watched = watchReply({
      error: (data) => this.streamFailed(data).catch(logged),
      end: (usage) => this.replied(usage).catch(logged),
    })
    return new Response(body.pipeThrough(watched), { status, statusText, headers })
  }

  private async streamFailed(data: string): Promise<string | undefined> {
    this.failed()
    await this.learn(data)
    return this.replacementError(true)
  }

  private async learn(error: string): Promise<void> {
    const { budget } = this
    this.overflow = readOverflow(error)
    if (!this.overflow) return
    if (this.runtime.settings.learnWindow) budget.learned = this.overflow.window ?? budget.learned
    // If the server's last answer were still true, this should not have happened.
    if (budget.watch?.server) budget.watch.afterResponse(this.request.endpoint)
    await budget.watch?.settled
    await budget.replan(this.session)
  }

  private replacementError(inStream: boolean): string | undefined {
    const { overflow, budget, session } = this
    if (!overflow) return undefined
    const { compactionGuard, recoverOverflow } = this.runtime.settings
    const window = overflow.window ?? budget.watch?.window
    const { ownPrompt = 0 } = session.gauge
    // 2.x tries one compaction for each step. 1.x would go on for ever; its second drops the message that it replayed.
    const compactions = budget.model.rules.major === 1 ? 2 : 1
    const isHopeless =
      this.request.kind === "step" && (++session.gauge.overflows > compactions || ownPrompt >= (window ?? Infinity))
    const action = isHopeless && compactionGuard ? "stop" : recoverOverflow ? "compact" : "none"
    budget.log("overflow", { window: overflow.window, action })
    if (action !== "stop") return action === "compact" ? recognisedError(overflow.message, inStream) : undefined

    if (window && ownPrompt >= window) budget.tellTooSmall(session, window)
    // No figures or quotations from the server: OpenCode decides whether to retry by looking for words and status codes.
    const advice = enlargeAdvice(budget.watch?.server, Math.max(ownPrompt, window ?? this.promptTokens))
    return finalError(`The request does not fit the model's window, and compacting cannot make it fit. ${advice}`)
  }

  private async replied(reported: Usage): Promise<Usage | undefined> {
    const { budget, session, request } = this
    const { estimateUsage, compactOnEmptyCalls } = this.runtime.settings
    await budget.watch?.settled
    if (request.kind !== "step") return undefined

    const isCounted = reported.prompt > 0 && !this.wasTruncated(reported)
    const usage = isCounted ? reported : { ...reported, prompt: this.promptTokens }
    if (isCounted) session.gauge.counted(request.bytes, reported.prompt)
    // The user has done as they were told, and given the server a larger window.
    if (budget.plan.tooSmall && reported.prompt > (budget.learned ?? Infinity)) budget.learned = undefined
    session.gauge.replied(usage, budget.plan.compactAt)
    const depth = session.gauge.emptyCallDepth(usage.prompt)
    if (depth && compactOnEmptyCalls) budget.emptyCalls(session, depth)
    await budget.replan(session)

    // 2.x makes an estimate of its own.
    if (isCounted || !estimateUsage || budget.model.rules.major === 2) return undefined
    budget.logChange("usage", { source: "estimate", reported: reported.prompt ? "truncated" : "none" })
    return usage
  }

  /** A server that drops old messages counts only the rest, which can stay under the compaction point for ever. */
  private wasTruncated({ prompt }: Usage): boolean {
    const { plan, watch } = this.budget
    const drops = watch?.server === "ollama" || watch?.server === "lmstudio"
    return drops && !plan.tooSmall && prompt < plan.compactAt && this.promptTokens > (watch.window ?? Infinity)
  }
}
