import { findOpening, findPartialOpening, LOOK_BEHIND, mayOpen } from "./openings"
import { Prose } from "./prose"
import { readTextCalls, type WrittenCall } from "./parser"

/** Short markup is read again at each piece. Longer markup waits to grow by a share, which keeps the time linear. */
const ALWAYS_REREAD_BELOW = 1024
const REREAD_GROWTH = 1.5

/** Watches one channel of a reply for calls written as text. It holds back only what may turn out to be one. */
export class TextCallDetector {
  private readonly prose = new Prose()
  private shown = ""
  private held = ""
  private before = "\n"
  private rereadAt = 0
  private isOver = false

  /** Gives the text that can be shown now. */
  push(piece: string): string {
    this.held += piece
    if (this.held.length < this.rereadAt) return ""
    const isPlain = this.isOver || (this.held === piece && !mayOpen(this.before + piece))
    return isPlain ? this.release(this.held.length) : this.advance(false).shown
  }

  /** The reply is over. Gives the last prose, and the calls that end it. Their markup stays held. */
  end(): { shown: string; calls: WrittenCall[] } {
    // Judged afresh on the whole text, so that where the pieces happened to end cannot change what runs.
    const whole = new TextCallDetector()
    whole.held = this.shown + this.held
    const { shown, calls } = whole.advance(true)
    return { shown: this.release(Math.max(0, shown.length - this.shown.length)), calls }
  }

  /** Gives up all that is held, and holds no more. */
  flush(): string {
    this.isOver = true
    this.rereadAt = 0
    return this.release(this.held.length)
  }

  private advance(isEnd: boolean): { shown: string; calls: WrittenCall[] } {
    const { before } = this
    const text = before + this.held
    const releaseTo = (position: number) => this.release(this.held.length - (text.length - position))
    let shown = ""
    let from = before.length
    this.rereadAt = 0
    for (let at = findOpening(text, from); at !== undefined; at = findOpening(text, from)) {
      shown += releaseTo(at)
      // A fence is a call only when it is the whole reply.
      const isShown = this.prose.isQuoting || (this.held.startsWith("```") && !this.prose.isBlank)
      const reading = isShown ? ({ is: "prose", length: 1 } as const) : readTextCalls(this.held)
      if (reading.is === "prose") {
        from = at + Math.max(1, reading.length)
        continue
      }
      // No later call is run either: it may be nested in this one, or depend on it.
      if (reading.is === "spoiled" || (reading.is === "calls" && this.prose.announcesExample)) {
        return { shown: shown + this.flush(), calls: [] }
      }
      if (this.held.length >= ALWAYS_REREAD_BELOW) this.rereadAt = this.held.length * REREAD_GROWTH
      return { shown, calls: reading.is === "calls" ? reading.calls : [] }
    }
    const doubtful = isEnd ? undefined : findPartialOpening(text, from)
    return { shown: shown + releaseTo(doubtful ?? text.length), calls: [] }
  }

  private release(length: number): string {
    if (length === 0) return ""
    const text = this.held.slice(0, length)
    this.held = this.held.slice(length)
    this.shown += text
    this.before = (length < LOOK_BEHIND ? this.before + text : text).slice(-LOOK_BEHIND)
    this.prose.add(text)
    return text
  }
}
