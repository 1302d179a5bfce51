import { Recent } from "../../runtime/recent"

/** At which repeat of a call and its result the model is warned, and at which the turn ends. */
export interface Limit {
  warnAt: number
  stopAt: number
}

/** Enough for a cycle of five replies, with a few calls in each. */
const REMEMBERED_CALLS = 16

/** Counts a session's repeats since its last progress, which is a call or a result that had not been seen lately. */
export class RepeatCounter {
  private readonly seen = new Recent<string, true>(REMEMBERED_CALLS)
  private readonly repeats = new Map<string, number>()
  private readonly inReply = new Set<string>()

  /** Notes a call with its result. Several in one reply count once, since the model saw no result between them. */
  note(signature: string, { warnAt, stopAt }: Limit): { times: number; isOver: boolean } {
    const times = (this.repeats.get(signature) ?? 0) + Number(!this.inReply.has(signature))
    // A call with no limit may have changed something, so the other calls' results may differ after it.
    const isProgress = !this.seen.get(signature) || stopAt === Infinity
    if (isProgress) this.repeats.clear()
    this.seen.set(signature, true)
    this.repeats.set(signature, times)
    this.inReply.add(signature)
    // A cycle wastes several calls for each repeat, so it ends after fewer, but never before a warning.
    const wasted = [...this.repeats.values()].reduce((sum, each) => sum + each)
    return { times, isOver: times >= stopAt || (times > warnAt && wasted > stopAt + 1) }
  }

  nextReply(): void {
    this.inReply.clear()
  }
}
