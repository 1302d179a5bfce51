import type { Runtime } from "../runtime/runtime"
import { enlargeAdvice } from "./advice"
import type { Endpoint } from "./ask-server"
import type { ModelWindow, Session } from "./model-window"
import { readOverflow, type Overflow } from "./overflow-errors"
import { MIN_OUTPUT } from "./plan-limits"
import { finalError, overflowError } from "../wire/errors"
import type { Failure, Tokens } from "../wire/events"
import type { ModelRequest } from "../wire/request"

/** A `step` is a request of the agent's loop. `other` is a title or the like, which says nothing about the session. */
export type RequestKind = "step" | "compaction" | "other"

export interface Outgoing {
  kind: RequestKind
  endpoint: Endpoint
  bytes: number
  /** The output limit that OpenCode built the request with. */
  assumedOutput: number
}

/** These are never about the size of a request, whatever they say. */
const OTHER_FAILURES = [401, 402, 403, 404, 429]

/** One request to a model and its response. */
export class Exchange {
  /** Set when the response was an overflow error. */
  overflow: Overflow | undefined

  constructor(
    private readonly runtime: Runtime,
    readonly window: ModelWindow,
    private readonly session: Session,
    readonly request: Outgoing,
  ) {}

  /** Learns the window, if that is due, before the request is sent. */
  async open(): Promise<void> {
    const { probe, model } = this.window.servedFrom(this.request.endpoint)
    // A declared window is only checked against the server's, which need not hold a request up.
    if (probe && !model.declared?.context) {
      probe.beforeRequest(this.request.endpoint)
      await probe.settled
    }
    await this.window.replan(this.session)
  }

  get promptTokens(): number {
    return Math.max(this.session.usage.estimate(this.request.bytes), this.overflow?.promptTokens ?? 0)
  }

  /** `request` with the `max_tokens` that fits beside its prompt. */
  fit(request: ModelRequest): ModelRequest {
    const { source, window, limit, tooSmall } = this.window.plan
    const { kind, assumedOutput } = this.request
    // 2.x fits `max_tokens` to the prompt itself, but only by the limit that it had when it built the request.
    const fitsItself = this.window.model.rules.major === 2
    const sent = request.maxTokens
    if (!sent || (fitsItself && kind !== "compaction" && assumedOutput === limit.output)) return request
    const asked = fitsItself ? Math.min(sent, limit.output) : sent
    // Any other number is one that the user or another plugin chose.
    const wanted = asked === assumedOutput ? limit.output : asked
    const enforced = source === "server" ? window : this.window.learned
    if (!enforced) return request.withMaxTokens(Math.min(asked, wanted))
    const prompt = Math.max(this.promptTokens, this.session.usage.estimate(this.request.bytes, !tooSmall))
    return request.withMaxTokens(Math.min(wanted, Math.max(MIN_OUTPUT, enforced - prompt)))
  }

  /** Learns what a failure teaches. */
  async failed({ body, head }: Failure): Promise<void> {
    const { window } = this
    window.probe?.requestFailed()
    this.overflow = OTHER_FAILURES.includes(head?.status ?? 0) ? undefined : readOverflow(body)
    if (!this.overflow) return
    if (this.runtime.settings.learnWindow) window.learned = this.overflow.window ?? window.learned
    // If the server's last answer were still true, this should not have happened.
    if (window.probe?.server) window.probe.afterResponse(this.request.endpoint)
    await window.probe?.settled
    await window.replan(this.session)
  }

  /** The error that OpenCode is to get in place of an overflow. */
  replacementError(): Failure | undefined {
    const { overflow, window, session } = this
    if (!overflow || this.request.kind === "other") return undefined
    const { compactionGuard, recoverOverflow } = this.runtime.settings
    const size = overflow.window ?? window.probe?.window
    const { ownPrompt = 0 } = session.usage
    // 2.x tries one compaction for each step. 1.x would go on for ever; its second drops the message that it replayed.
    const compactions = window.model.rules.major === 1 ? 2 : 1
    const isHopeless =
      this.request.kind === "step" && (++session.usage.overflows > compactions || ownPrompt >= (size ?? Infinity))
    const action = isHopeless && compactionGuard ? "stop" : recoverOverflow ? "compact" : "none"
    window.log("overflow", { window: overflow.window, action })
    if (action !== "stop") return action === "compact" ? overflowError(overflow.message) : undefined

    if (size && ownPrompt >= size) window.tellTooSmall(session, size)
    // No figures or quotations from the server: OpenCode decides whether to retry by looking for words and status codes.
    const advice = enlargeAdvice(window.probe?.server, Math.max(ownPrompt, size ?? this.promptTokens))
    const message = `The request does not fit the model's window, and compacting cannot make it fit. ${advice}`
    return finalError(message, "window_too_small")
  }

  /** `prompt` is 0 if the server gave no usage. Gives the usage that OpenCode is to get in place of it. */
  async replied(reported: Tokens): Promise<Tokens | undefined> {
    const { window, session, request } = this
    const { estimateUsage, compactOnEmptyCalls } = this.runtime.settings
    await window.probe?.settled
    if (request.kind !== "step") return undefined

    const isCounted = reported.prompt > 0 && !this.wasTruncated(reported)
    const usage = isCounted ? reported : { ...reported, prompt: this.promptTokens }
    if (isCounted) session.usage.measured = { bytes: request.bytes, tokens: reported.prompt }
    // The user has done as they were told, and given the server a larger window.
    if (window.plan.tooSmall && reported.prompt > (window.learned ?? Infinity)) window.learned = undefined
    session.usage.replied(usage, window.plan.compactAt)
    const depth = session.usage.emptyCallDepth(usage.prompt)
    if (depth && compactOnEmptyCalls) window.emptyCalls(session, depth)
    await window.replan(session)

    // 2.x makes an estimate of its own.
    if (isCounted || !estimateUsage || window.model.rules.major === 2) return undefined
    window.logChange("usage", { source: "estimate", reported: reported.prompt ? "truncated" : "none" })
    return usage
  }

  /** A server that drops old messages counts only the rest, which can stay under the compaction point for ever. */
  private wasTruncated({ prompt }: Tokens): boolean {
    const { plan, probe } = this.window
    const drops = probe?.server === "ollama" || probe?.server === "lmstudio"
    return drops && !plan.tooSmall && prompt < plan.compactAt && this.promptTokens > (probe.window ?? Infinity)
  }
}
