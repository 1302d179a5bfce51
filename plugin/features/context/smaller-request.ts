import type { ModelRequest } from "../../pipeline/wire/request"
import type { Overflow } from "../../servers/overflow-errors"
import type { Exchange } from "./exchange"
import { MIN_OUTPUT } from "./plan-limits"
import type { ResultFitter } from "./results/fit-results"
import { largestPrompt } from "./results/room"
import { cautiousTokens } from "./token-estimates"

/** The share of what should fit that each further try keeps, since the size is only an estimate. */
const SHORTER_TRIES = [0.85, 0.55, 0.3]
const OMISSION = "\n\n[The middle of the conversation is left out: it does not fit the model's window.]\n\n"

/** The smaller requests that may fit in place of one that overflows, where compacting is not the answer. */
export class SmallerRequests {
  private cuts = 0

  constructor(
    private readonly exchange: Exchange,
    private whole: ModelRequest,
    private readonly results?: ResultFitter,
  ) {}

  /**
   * The request to send first. One for a summary is shortened at once if it cannot fit: it quotes results that the
   * steps sent cut, and a server that drops text would not refuse it.
   */
  first(): ModelRequest {
    const { window, request, promptTokens } = this.exchange
    const size = window.known.size ?? Infinity
    if (request.kind !== "compaction" || promptTokens <= largestPrompt(size)) return this.whole
    const isSilent = window.probe?.traits.dropsOldMessages
    const tokens = isSilent ? Math.max(promptTokens, cautiousTokens(this.whole.transcript)) : promptTokens
    return this.withLessConversation(size, tokens) ?? this.whole
  }

  after(refused: ModelRequest): ModelRequest | undefined {
    const { overflow, window } = this.exchange
    if (!overflow) return undefined
    const logged = (action: string, request: ModelRequest | undefined) => {
      if (request) window.report.log("overflow", { window: overflow.window, action })
      return request
    }
    return (
      logged("retry", this.cuts === 0 ? this.withLessOutput(refused.maxTokens ?? 0) : undefined) ??
      logged("cut", this.withShorterResults(overflow, refused.maxTokens)) ??
      logged("shorten", this.withLessConversation(overflow.window ?? window.plan.window, this.exchange.promptTokens))
    )
  }

  private withShorterResults(overflow: Overflow, maxTokens: number | undefined): ModelRequest | undefined {
    if (!this.results?.fitAfter(overflow, maxTokens)) return undefined
    this.whole = this.results.request
    this.exchange.resized(this.whole.bytes)
    return this.exchange.fit(this.whole)
  }

  /** Steps down from the room that seemed left to the room that compaction keeps free. */
  private withLessOutput(refused: number): ModelRequest | undefined {
    const { overflow, window, promptTokens } = this.exchange
    const { source, compactAt, limit, tooSmall } = window.plan
    const size = overflow?.window ?? window.known.size ?? 0
    // A declared output can be so large that the declared point says nothing about what fits.
    const promptFits = promptTokens < Math.min(source === "declared" ? Infinity : compactAt, size)
    if (!overflow?.countsOutput || !promptFits || tooSmall) return undefined
    const fitted = this.exchange.fit(this.whole).maxTokens ?? Infinity
    const kept = Math.min(fitted, limit.output, Math.ceil(size / 4))
    const count = [fitted, Math.floor((fitted + kept) / 2), kept].find((each) => each < refused)
    return count ? this.whole.withMaxTokens(count) : undefined
  }

  /** A request for a summary can overflow too, as after a switch to a smaller model. That would end the session. */
  private withLessConversation(size: number, promptTokens: number): ModelRequest | undefined {
    const { window, request } = this.exchange
    const { plan, model } = window
    const share = SHORTER_TRIES[this.cuts++]
    if (request.kind !== "compaction" || model.rules.shortensSummaryRequest || !share) return undefined
    const room = Math.min(size, promptTokens + plan.limit.output)
    const output = Math.max(MIN_OUTPUT, Math.min(plan.limit.output, Math.floor(room / 4)))
    if (room <= output) return undefined
    return shortened(this.whole, share * Math.min(1, (room - output) / promptTokens)).withMaxTokens(output)
  }
}

/** A request for a summary, cut to `share` of its conversation. Both ends stay: they hold the task and the instructions. */
export function shortened(request: ModelRequest, share: number): ModelRequest {
  const { transcript } = request
  const kept = Math.floor(transcript.length * share)
  const head = Math.floor(kept / 4)
  const cut = transcript.slice(0, head) + OMISSION + transcript.slice(transcript.length - (kept - head))
  // The round trip replaces half a character left at either cut, which some servers reject.
  return request.withTranscript(Buffer.from(cut).toString())
}
