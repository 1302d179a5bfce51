import { closingReply } from "../wire/make-events"
import type { Stage } from "./pipeline"

export const WARN_AT = 3
export const STOP_AT = 6

/** Ends the turn with a reply of our own, once the session has reached the limit. */
export const stopLoops: Stage = (next, { session, kind }) => {
  const notice = kind === "step" && session.loop.takeStop()
  if (!notice) return next
  return async function* () {
    yield closingReply(notice)
  }
}

/** One session's run of identical failures. Several in one reply count once: the model saw no answer between them. */
export class LoopLimit {
  /** Why the turn should end, if it should. */
  stop: string | undefined
  private earlier = new Map<string, number>()
  private current = new Map<string, number>()

  /** How many replies in a row have now had this failure. */
  failed(signature: string): number {
    const count = (this.earlier.get(signature) ?? 0) + 1
    this.current.set(signature, count)
    return count
  }

  /** It is given once. */
  takeStop(): string | undefined {
    const { stop } = this
    if (stop) this.reset()
    return stop
  }

  /** A call succeeded, or the user spoke. */
  reset(): void {
    this.stop = undefined
    this.earlier = new Map()
    this.current = new Map()
  }

  /** The model is being asked again. A retried request, or a compaction between two replies, breaks no run. */
  nextReply(): void {
    if (this.current.size === 0) return
    this.earlier = this.current
    this.current = new Map()
  }
}

const OTHER_WAYS: Record<string, string> = {
  write: "Write only the first few lines of the file, with the path first, then add the rest with small edit calls.",
  edit: "Read the file again, then change one short line, copied exactly from what you read.",
}

/** Added to a failure's message once repeating it has not helped. */
export function loopWarning(tool: string, count: number): string {
  const way = Object.hasOwn(OTHER_WAYS, tool) ? OTHER_WAYS[tool] : "Use another tool, or much simpler arguments."
  return (
    `This has now failed ${count} times in a row in the same way, so do not send it again. ${way} ` +
    "If you cannot, stop and tell the user what is blocking you."
  )
}

export function stopNotice(tool: string, cause: string): string {
  return (
    `toolmend ended this turn: the model's ${tool} call failed ${STOP_AT} times in a row in the same way (${cause}). ` +
    "Try /compact, a smaller step or another model. `toolmend doctor` checks the server's window and chat template."
  )
}
