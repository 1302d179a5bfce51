import type { Tools } from "./tools"
import { needsArguments } from "./unrunnable-call"
import type { Runtime } from "../../runtime/runtime"
import type { StreamedCall } from "./assemble-calls"
import type { Event } from "../../pipeline/wire/events"
import { callEvent } from "../../pipeline/wire/make-events"
import { identityOfCall } from "../../pipeline/call-identity"
import { settle, type Settled } from "./settle-call"

/** The calls of one reply, as OpenCode gets them. */
export class OutgoingCalls {
  /** Copies of the calls that were sent on before the reply ended. */
  readonly early: StreamedCall[] = []
  private readonly identities = new Set<string>()
  private count = 0
  private isAnnounced = false
  private holdsRest = false

  constructor(
    private readonly runtime: Runtime,
    private readonly tools: Tools,
  ) {}

  /** Sends on each call that is complete, which a call is once the next one has begun. */
  advance(calls: StreamedCall[], like: Event, out: Event[]): void {
    // As on stock, a call runs while the model writes the next, so `mkdir a` has ended before `cd a` starts.
    while (!this.holdsRest && calls[this.early.length + 1]?.name) {
      this.holdsRest = !this.sendEarly(calls[this.early.length] as StreamedCall, like, out)
    }
    if (this.count === 0 && !this.isAnnounced && calls[0]) this.announce(calls[0], like, out)
  }

  send(outgoing: Settled["outgoing"], like: Event | undefined, out: Event[]): void {
    for (const call of outgoing) {
      const index = this.count++
      out.push(callEvent({ ...call, index, id: index === 0 && this.isAnnounced ? undefined : call.id }, like))
    }
  }

  /** A repeated call waits for the reply's end. So does one that looks broken, since more of its pieces may follow. */
  private sendEarly(call: StreamedCall, like: Event, out: Event[]): boolean {
    const identity = identityOfCall(call)
    if (!call.name || !call.arguments.trimEnd().endsWith("}") || this.identities.has(identity)) return false
    const { verdict, outgoing } = settle(call, this.tools, undefined, [], this.runtime)
    if (verdict.outcome === "refused" || (verdict.outcome === "unchanged" && verdict.empty)) return false
    this.identities.add(identity)
    this.early.push({ ...call })
    this.send(outgoing, like, out)
    return true
  }

  /** Sends a call's name ahead, so that OpenCode can show it. A tool that could run with no arguments is not announced. */
  private announce(call: StreamedCall, like: Event, out: Event[]): void {
    if (!call.id || call.arguments === "" || !needsArguments(this.tools.get(call.name))) return
    this.isAnnounced = true
    out.push(callEvent({ ...call, index: 0, arguments: "" }, like))
  }
}
