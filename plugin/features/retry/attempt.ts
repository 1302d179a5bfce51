import type { Call, CallEvent, End, Event, Failure, Finish, Unfinished } from "../../pipeline/wire/events"
import { finishEvent, textEvent } from "../../pipeline/wire/make-events"

/** One try at a reply. Its text goes on as it arrives, and the rest is held until it is known whether the try stands. */
export class Attempt {
  text = ""
  finish: Finish | undefined
  last: End | Failure | undefined
  hasReasoning = false
  hasCallOrUnknownOutput = false
  /** The events that would end the reply. */
  readonly ending: Event[] = []
  /** The calls of a later try. The first try's go on at once, as on stock. */
  readonly calls: (Call & { id: string })[] = []
  readonly callEvents: Event[] = []

  /** `followsText` says that an earlier try has shown text. */
  constructor(
    private readonly isLater: boolean,
    private readonly followsText: boolean,
  ) {}

  /** Gives the events that can go on now. */
  push(events: Event[]): Event[] {
    const out: Event[] = []
    for (const event of events) {
      switch (event.type) {
        case "text":
          if (this.followsText && this.text === "" && event.text !== "") out.push(textEvent("\n\n"))
          this.text += event.text
          out.push(event)
          break
        case "reasoning":
          this.hasReasoning = true
          out.push(event)
          break
        case "other":
          this.hasCallOrUnknownOutput ||= event.isOutput === true
          // OpenCode would make an error of an event that does not parse.
          if (!this.isLater || !event.isTorn) out.push(event)
          break
        case "call":
          this.hasCallOrUnknownOutput = true
          if (!this.isLater) out.push(event)
          else this.hold(event)
          break
        default:
          if (event.type === "finish") this.finish = event
          else if (event.type !== "usage") this.last = event
          this.ending.push(event)
      }
    }
    return out
  }

  /** The ending of a whole answer. After an unknown finish reason or none, OpenCode would ask for it again without end. */
  get endingOfAnswer(): Event[] {
    const { finish, ending } = this
    if (this.last?.type !== "end" || this.hasCallOrUnknownOutput || (finish && finish.reason !== "other")) return ending
    return [finishEvent("stop", finish), ...ending.filter((event) => event !== finish)]
  }

  get unfinished(): Unfinished | undefined {
    return this.last?.type === "end" ? this.last.unfinished : undefined
  }

  private hold(event: CallEvent): void {
    this.callEvents.push(event)
    for (const { index = 0, id = "", name, arguments: piece } of event.pieces) {
      const call = (this.calls[index] ??= { id, name, arguments: "" })
      call.arguments += piece
    }
  }
}
