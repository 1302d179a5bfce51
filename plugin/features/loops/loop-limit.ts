import { Recent } from "../../runtime/recent"

/** At which repeat of a call and its result the model is warned, and at which the turn ends. */
export interface Limit {
  warnAt: number
  stopAt: number
}

export const LIMITS = {
  usual: { warnAt: 3, stopAt: 6 },
  /** A call that ran into the output limit, where each try costs a whole generation. */
  costly: { warnAt: 2, stopAt: 3 },
  /** A command that waits, or a tool whose effects we cannot see in its result. */
  patient: { warnAt: 20, stopAt: 25 },
} satisfies Record<string, Limit>

/** Enough for a cycle of five replies, with a few calls in each. */
const REMEMBERED_CALLS = 16

/** Counts a session's repeats since its last progress: a call, or a result, that had not been seen lately. */
export class LoopLimit {
  /** Why the turn should end, if it should. */
  stop: string | undefined
  private seen = new Recent<string, true>(REMEMBERED_CALLS)
  private readonly repeats = new Map<string, number>()
  private readonly inReply = new Set<string>()

  /** Notes a call with its result. Several in one reply count once: the model saw no answer between them. */
  note(signature: string, { warnAt, stopAt }: Limit): { times: number; isOver: boolean } {
    if (!this.seen.get(signature)) {
      this.repeats.clear()
      this.stop = undefined
    }
    this.seen.set(signature, true)
    const times = (this.repeats.get(signature) ?? 0) + Number(!this.inReply.has(signature))
    this.repeats.set(signature, times)
    this.inReply.add(signature)
    // A cycle wastes several calls for each repeat, so it ends after fewer, but never before a warning.
    const wasted = [...this.repeats.values()].reduce((sum, each) => sum + each)
    return { times, isOver: times >= stopAt || (times > warnAt && wasted > stopAt + 1) }
  }

  /** It is given once. */
  takeStop(): string | undefined {
    const { stop } = this
    if (stop) this.reset()
    return stop
  }

  reset(): void {
    this.stop = undefined
    this.seen = new Recent(REMEMBERED_CALLS)
  }

  nextReply(): void {
    this.inReply.clear()
  }
}
