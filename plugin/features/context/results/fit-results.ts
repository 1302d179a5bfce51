import type { Session } from "../../../pipeline/session"
import type { ModelRequest, ToolResult } from "../../../pipeline/wire/request"
import type { Overflow } from "../../../servers/overflow-errors"
import type { ModelWindow } from "../model-window"
import { SessionUsage } from "../session-usage"
import { cautiousTokens, likelyTokens } from "../token-estimates"
import { cutResult } from "./cut-text"
import { equalShare, largestPrompt, roomBeside, shareOf } from "./room"

/** A reminder that was added to a result for this request only. */
const REMINDER = /\n{2,3}<system-reminder>\n(?![^]*\n\n<system-reminder>\n)[^]{0,4000}<\/system-reminder>$/
/** Older results are not cut to less than this many tokens each. Compacting serves the model better then. */
const MIN_OLDER_RESULT = 500
/** With fewer tokens than this left in the window, no cut can make a request fit. */
const MIN_ROOM = 500
const MAX_CUTS_AFTER_OVERFLOW = 3
/** After an overflow error the results keep at most this share of their size, so that each try is smaller. */
const SHRINK = 0.8

/**
 * The cuts that a session's results were sent with, by each result's position among them. OpenCode's history keeps the
 * whole results, so every later request repeats the cuts. That also keeps the server's prompt cache valid.
 */
class Cuts extends Map<number, { whole: string; shown: string }> {}

/** Cuts the tool results in one request to the room that the window has left. */
export class ResultFitter {
  /** The request with all cuts so far. */
  request: ModelRequest
  private readonly cuts: Cuts
  private overflows = 0

  constructor(
    private readonly window: ModelWindow,
    private readonly session: Session,
    private readonly whole: ModelRequest,
  ) {
    this.cuts = session.slot(Cuts)
    this.request = whole
  }

  repeatEarlierCuts(): void {
    if (this.cuts.size === 0) return
    const texts = this.whole.results.map(({ text }, position) => {
      const cut = this.cuts.get(position)
      return cut && text.startsWith(cut.whole) ? cut.shown + text.slice(cut.whole.length) : text
    })
    this.request = this.whole.withResults(texts)
  }

  /** Cuts the newest results if the request would not leave room for a reply. */
  fit(): void {
    this.forgetCompacted()
    this.repeatEarlierCuts()
    const size = this.window.realSize
    if (!size) return
    const usage = this.session.slot(SessionUsage)
    const isSilent = this.window.probe?.traits.dropsOldMessages
    const likely = usage.estimate(this.request.bytes)
    if (likely <= largestPrompt(size) && !(isSilent && likely > size / 4)) return

    const newest = this.request.results.filter(({ isNewest }) => isNewest)
    const rest = this.tokensBeside(newest)
    // A wrong estimate is put right after the server's error, but a server that drops messages sends none.
    const mayBeDropped = isSilent && rest + total(newest, cautiousTokens) > size
    if (likely <= largestPrompt(size, rest) && likely < size && !mayBeDropped) return
    if (rest >= largestPrompt(size) && !usage.measured && this.cutOlder(size)) return
    if (rest < size - MIN_ROOM) this.cut(newest, size)
  }

  /** A resumed session has no record of the cuts that its older results were sent with. Returns whether it cut them. */
  private cutOlder(size: number): boolean {
    const large = this.request.results.filter(({ text }) => likelyTokens(text) > MIN_OLDER_RESULT)
    const { target } = roomBeside(this.tokensBeside(large), size, this.window.plan.compactAt)
    const hasRoom = large.length > 0 && target >= MIN_OLDER_RESULT * large.length
    if (hasRoom) this.cut(large, size)
    return hasRoom
  }

  /** Cuts the newest results further, if they can be what the server refused. Returns whether the request changed. */
  fitAfter({ window: named, promptTokens, countsOutput, isShared }: Overflow, maxTokens = 0): boolean {
    const size = named ?? this.window.realSize
    if (!size || isShared || this.overflows++ >= MAX_CUTS_AFTER_OVERFLOW) return false
    const before = this.request
    const newest = before.results.filter(({ isNewest }) => isNewest)
    const rest = this.tokensBeside(newest)
    const leastTokens = (promptTokens ?? size - (countsOutput ? maxTokens : 0)) - rest
    // No text takes more than a token for each byte, so beyond that the estimate of the rest must be wrong.
    if (rest >= size - MIN_ROOM || leastTokens > total(newest, (text) => Buffer.byteLength(text))) return false
    // An error that names no count gives only a lower bound.
    const scale = (leastTokens / total(newest, cautiousTokens)) * (promptTokens ? 1.05 : 1.3)
    this.cut(newest, size, Math.max(1, scale), SHRINK)
    return this.request.bytes < before.bytes
  }

  /** Divides the room among `results`. Together they keep at most `kept` of their present size. */
  private cut(results: ToolResult[], size: number, scale = 1, kept = 1): void {
    const cost = shareOf(roomBeside(this.tokensBeside(results), size, this.window.plan.compactAt), scale)
    const shares = results.map(({ text }) => cost(text))
    const share = equalShare(shares, Math.min(1, kept * total(results, cost)))
    const originals = this.whole.results
    for (const { position, tool, text } of results) {
      if (cost(text) <= share) continue
      const whole = (originals[position]?.text ?? text).replace(REMINDER, "")
      const shown = cutResult(
        tool,
        whole,
        { cost, total: share - cost(REMINDER.exec(text)?.[0] ?? "") },
        this.window.save,
      )
      if (shown === whole) continue
      this.cuts.set(position, { whole, shown })
      this.session.resultCut(whole, shown)
      this.window.report.resultCut(tool, whole, shown)
    }
    this.repeatEarlierCuts()
  }

  private tokensBeside(results: ToolResult[]): number {
    return this.session.slot(SessionUsage).estimate(this.request.bytes) - total(results, likelyTokens)
  }

  private forgetCompacted(): void {
    if (this.cuts.size === 0) return
    const { results } = this.whole
    for (const [position, { whole }] of this.cuts) {
      if (!results[position]?.text.startsWith(whole)) this.cuts.delete(position)
    }
  }
}

function total(results: ToolResult[], measure: (text: string) => number): number {
  return results.reduce((sum, { text }) => sum + measure(text), 0)
}
