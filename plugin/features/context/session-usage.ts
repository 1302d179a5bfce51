import type { Tokens } from "../../pipeline/wire/events"
import type { Slot } from "../../pipeline/session"

/** Before this, empty calls say more about the chat template than about the context. */
const DEEP_TOKENS = 32_000
/** What even a brief reply adds to its prompt. */
const BRIEF_REPLY = 500
/** Code and logs take more tokens than the rule of thumb says. */
const ESTIMATE_SLACK = 1.25

/** OpenCode's own rule of thumb. Counted in bytes, it also holds up for scripts with a token to each character. */
export function tokensIn(bytes: number): number {
  return Math.ceil(bytes / 4)
}

/** What has been seen of one session's context: its size, its compactions and its empty calls. */
export class SessionUsage implements Slot {
  /** The model that takes the session's steps. Another may write its title or its summaries. */
  model: object | undefined
  /** See `Facts`. */
  ownPrompt: number | undefined
  stalledAt: number | undefined
  /** Compactions in a row that the very next reply undid. */
  stalls = 0
  /** Overflow errors since the last reply. */
  overflows = 0
  /** Refusals since the last reply that other requests probably caused. */
  crowdedOut = 0
  /** The size of the next prompt by OpenCode's own record, for a request that we do not see. */
  recordedPrompt: number | undefined

  /** The server's last count. */
  measured: { bytes: number; tokens: number } | undefined
  /** Undefined until the first compaction. */
  private stepsSinceCompaction: number | undefined
  private leftUnderPoint = false
  private unplacedCalls: boolean[] = []
  private emptyDepths: number[] = []
  /** The depth of the latest call, unless a deep one has come empty since the last compaction. */
  private soundDepth: number | "failed" = 0
  private compactedSoundAt = 0

  onPrompt(): void {
    this.ownPrompt = undefined
    this.stepsSinceCompaction = undefined
    this.stalls = this.overflows = 0
  }

  stepStarted(model: object): void {
    if (model !== this.model) this.measured = this.stalledAt = undefined
    this.model = model
    if (this.stepsSinceCompaction !== undefined) this.stepsSinceCompaction++
    this.unplacedCalls = []
  }

  compactionStarted(): void {
    if (this.stepsSinceCompaction === 0) return
    this.stalls = this.stepsSinceCompaction === 1 && !this.leftUnderPoint ? this.stalls + 1 : 0
    this.stepsSinceCompaction = 0
    this.leftUnderPoint = false
    this.measured = undefined
    this.emptyDepths = []
    this.compactedSoundAt = this.soundDepth === "failed" ? 0 : this.soundDepth
    this.soundDepth = 0
  }

  /** How deep the model's calls were seen to work before the latest compaction. It is given only once. */
  takeSoundDepth(): number {
    const depth = this.compactedSoundAt
    this.compactedSoundAt = 0
    return depth
  }

  /** The tokens in a request of this size, from the server's last count where there is one. */
  estimate(bytes: number, cautious = false): number {
    const known = this.measured && this.measured.bytes <= bytes ? this.measured : { bytes: 0, tokens: 0 }
    return known.tokens + tokensIn((bytes - known.bytes) * (cautious ? ESTIMATE_SLACK : 1))
  }

  /** How deep a call was is known only when its reply ends. */
  onCall(empty: boolean): void {
    if (this.unplacedCalls.length < 1000) this.unplacedCalls.push(empty)
  }

  replied({ prompt, completion }: Tokens, compactAt: number): void {
    this.overflows = this.crowdedOut = 0
    if (this.stepsSinceCompaction !== 1) return
    const size = prompt + Math.min(completion, BRIEF_REPLY)
    this.leftUnderPoint = size < compactAt
    // One compaction that frees too little can be bad luck: the next folds in the turns that it kept.
    if (this.stalledAt || (!this.leftUnderPoint && this.stalls > 0)) this.stalledAt = size
  }

  /** If the reply made it two empty calls in a row deep into the context, the depth of the first. */
  emptyCallDepth(prompt: number): number | undefined {
    let depth: number | undefined
    for (const empty of this.unplacedCalls.splice(0)) {
      this.emptyDepths = empty && prompt > DEEP_TOKENS ? [...this.emptyDepths, prompt] : []
      if (this.emptyDepths.length > 0) this.soundDepth = "failed"
      else if (!empty && this.soundDepth !== "failed") this.soundDepth = prompt
      if (this.emptyDepths.length === 2) depth = this.emptyDepths.splice(0)[0]
    }
    return depth
  }
}
