import { hasFailedCall } from "./failed-call"
import { onlyReads, overwrites } from "./may-run"
import { findOpening, findPartialOpening, LOOK_BEHIND, mayOpen } from "./openings"
import { Prose } from "./prose"
import { readTextCalls, type WrittenCall } from "./parser"
import { stanceOf, type Channel, type Stance } from "./stance"

/** Short markup is read again at each piece. Longer markup waits to grow by a share, which keeps the time linear. */
const ALWAYS_REREAD_BELOW = 1024
const REREAD_GROWTH = 1.5

export interface Ending {
  /** The last prose. */
  shown: string
  /** The calls that end the reply. Their markup stays held. */
  calls: WrittenCall[]
  /** The reply was, or may have been, meant to make a call, and none can run. It is then no answer. */
  unrunnable: boolean
}

/** Watches one channel of a reply for calls written as text. It holds back only what may turn out to be one. */
export class TextCallDetector {
  private readonly prose = new Prose()
  private shown = ""
  private held = ""
  private before = "\n"
  private rereadAt = 0
  private isOver = false

  constructor(private readonly channel: Channel = "text") {}

  /** Gives the text that can be shown now. */
  push(piece: string): string {
    this.held += piece
    if (this.held.length < this.rereadAt) return ""
    const isPlain = this.isOver || (this.held === piece && !mayOpen(this.before + piece))
    return isPlain ? this.release(this.held.length) : this.advance(false).shown
  }

  /** The reply is over. */
  end(): Ending {
    // Judged afresh on the whole text, so that where the pieces happened to end cannot change what runs.
    const text = this.shown + this.held
    const whole = new TextCallDetector(this.channel)
    whole.held = text
    const found = whole.advance(true)
    const shown = this.release(Math.max(0, found.shown.length - this.shown.length))
    if (found.calls.length === 0) return { shown, calls: [], unrunnable: hasFailedCall(text, this.channel) }
    const stance = whole.stanceOn(found.calls)
    if (stance === "shows") return { shown, calls: [], unrunnable: false }
    const isDoubted = (call: WrittenCall) => (stance === "looks" ? overwrites(call) : stance !== "acts")
    const calls = found.calls.map((call) => ({ ...call, doubted: isDoubted(call) }))
    const isWithheld = calls.some((call) => call.doubted && call.marked && !onlyReads(call))
    return { shown, calls: isWithheld ? [] : calls, unrunnable: isWithheld && stance !== "hedges" }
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
      const reading = isShown ? ({ is: "prose", length: 1 } as const) : readTextCalls(this.held, this.prose.loneWord)
      if (reading.is === "prose") {
        from = at + Math.max(1, reading.length)
        continue
      }
      // No later call is run either: it may be nested in this one, or depend on it.
      if (reading.is === "spoiled") return { shown: shown + this.flush(), calls: [] }
      if (this.held.length >= ALWAYS_REREAD_BELOW) this.rereadAt = this.held.length * REREAD_GROWTH
      return { shown, calls: reading.is === "calls" ? reading.calls : [] }
    }
    const doubtful = isEnd ? undefined : findPartialOpening(text, from)
    return { shown: shown + releaseTo(doubtful ?? text.length), calls: [] }
  }

  private stanceOn([first]: WrittenCall[]): Stance {
    const { tail, loneWord } = this.prose
    // A server that drops a call's opener leaves the tool's name behind as text.
    const hasName = loneWord !== undefined && loneWord === first?.name
    return stanceOf(hasName ? tail.slice(0, tail.lastIndexOf(loneWord)) : tail, this.channel)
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
