import { mendCall, type Call } from "../mend-call"
import type { Tools } from "../tools"
import type { Runtime } from "../../../runtime/runtime"
import { TextCallDetector } from "./detector"
import { mayRecover } from "./may-run"
import type { WrittenCall } from "./parser"
import type { Event, Text } from "../../../pipeline/wire/events"
import { withText } from "../../../pipeline/wire/make-events"
import type { ModelRequest } from "../../../pipeline/wire/request"
import { announcesStep } from "../../retry/announced-step"
import type { Session } from "../../../pipeline/session"

/** The calls in a reply's text that may run. With none, `unrunnable` says that the model meant to make one. */
export interface Recovered {
  calls: Call[]
  unrunnable?: boolean
}

/** Watches the prose and the reasoning of one reply for calls written as text. What can be shown goes to `out`. */
export class WrittenCalls {
  private readonly detectors = { text: new TextCallDetector("text"), reasoning: new TextCallDetector("reasoning") }
  private readonly latest: { text?: Text; reasoning?: Text } = {}
  private channel: Text["type"] = "reasoning"
  private prose = ""

  constructor(
    private readonly runtime: Runtime,
    private readonly session: Session,
    private readonly request: ModelRequest,
    private readonly tools: Tools,
  ) {}

  push(event: Text, out: Event[]): void {
    this.latest[event.type] = event
    if (event.type === "text") this.prose += event.text
    if (event.type === "text" && this.channel === "reasoning" && event.text.trim() !== "") {
      // Reasoning that is followed by anything was only a plan.
      this.show("reasoning", this.detectors.reasoning.flush(), out)
      this.channel = "text"
    }
    const shown = this.detectors[event.type].push(event.text)
    out.push(shown === event.text ? event : withText(event, shown))
  }

  /** The calls that end the reply. Their markup stays held. */
  end(out: Event[]): Recovered {
    const { shown, calls, unrunnable } = this.detectors[this.channel].end()
    this.show(this.channel, shown, out)
    return calls.length ? this.allowed(calls) : { calls: [], unrunnable }
  }

  /** The calls in what a server's parser failed on. The prose before them decides, as if they had come as text. */
  inQuote(quote: string): Call[] {
    // Ollama quotes gpt-oss's arguments without the name, from a channel that holds nothing but calls.
    const nameless = { name: "", arguments: quote }
    if (quote.startsWith("{") && mendCall(nameless, this.tools).outcome === "repaired") return [nameless]
    const detector = new TextCallDetector("text")
    detector.push(`${this.prose}\n${quote}`)
    const { calls } = detector.end()
    return calls.length ? this.allowed(calls).calls : []
  }

  /** Gives up all that is held, and holds no more. */
  flush(out: Event[]): void {
    for (const channel of ["reasoning", "text"] as const) this.show(channel, this.detectors[channel].flush(), out)
  }

  private allowed(calls: WrittenCall[]): Recovered {
    const { runtime, session } = this
    const recovery = mayRecover(calls, this.request.seen, this.tools, runtime.settings.bareJsonCalls)
    if (recovery.run) return { calls }
    if (!recovery.withheld) return { calls: [], unrunnable: recovery.unrunnable }
    runtime.log("withheld", { tool: recovery.withheld, model: session.model })
    const notice =
      `The model wrote a call to ${recovery.withheld} as plain JSON, which may be only an example, so it was not run. ` +
      'To run such calls, set the option "bareJsonCalls": "all".'
    runtime.notify(notice, { sessionID: session.id, once: `bare-json ${session.id}` })
    return { calls: [], unrunnable: this.wasAnnounced(calls) }
  }

  /** A step that was announced and did not run is no answer, and the model may manage a real call next time. */
  private wasAnnounced([first]: WrittenCall[]): boolean {
    const start = first && !first.doubted ? this.prose.indexOf(first.source) : -1
    return start > 0 && announcesStep(this.prose.slice(0, start), this.request.prompt)
  }

  private show(channel: Text["type"], text: string, out: Event[]): void {
    const latest = this.latest[channel]
    if (text && latest) out.push(withText(latest, text))
  }
}
