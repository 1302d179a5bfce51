import { TextCallDetector } from "../text-calls/detector"
import type { WrittenCall } from "../text-calls/parser"
import type { Event, Text } from "../wire/events"
import { withText } from "../wire/make-events"

/** Watches the prose and the reasoning of one reply for calls written as text. What can be shown goes to `out`. */
export class WrittenCalls {
  private readonly detectors = { text: new TextCallDetector(), reasoning: new TextCallDetector("reasoning") }
  private readonly latest: { text?: Text; reasoning?: Text } = {}
  private channel: Text["type"] = "reasoning"

  push(event: Text, out: Event[]): void {
    this.latest[event.type] = event
    if (event.type === "text" && this.channel === "reasoning" && event.text.trim() !== "") {
      // Reasoning that is followed by anything was only a plan.
      this.show("reasoning", this.detectors.reasoning.flush(), out)
      this.channel = "text"
    }
    const shown = this.detectors[event.type].push(event.text)
    out.push(shown === event.text ? event : withText(event, shown))
  }

  /** The calls that end the reply. Their markup stays held. */
  end(out: Event[]): WrittenCall[] {
    const { shown, calls } = this.detectors[this.channel].end()
    this.show(this.channel, shown, out)
    return calls
  }

  /** Gives up all that is held, and holds no more. */
  flush(out: Event[]): void {
    for (const channel of ["reasoning", "text"] as const) this.show(channel, this.detectors[channel].flush(), out)
  }

  private show(channel: Text["type"], text: string, out: Event[]): void {
    const latest = this.latest[channel]
    if (text && latest) out.push(withText(latest, text))
  }
}
