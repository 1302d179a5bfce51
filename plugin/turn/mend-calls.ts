import type { Change } from "../calls/rules/apply-rules"
import { offer, type Tools } from "../calls/tools"
import { needsArguments } from "../calls/unrunnable-call"
import type { Runtime } from "../runtime/runtime"
import { mayRecover, withoutRepeats } from "../text-calls/may-run"
import { CallAssembler, type StreamedCall } from "../wire/assemble-calls"
import type { Event, Finish, Usage } from "../wire/events"
import { callEvent, finishEvent } from "../wire/make-events"
import type { ModelRequest } from "../wire/request"
import type { Stage } from "./pipeline"
import type { Session } from "./session"
import { newCallId, settle } from "./settle-call"
import { recordVerdict } from "./tool-hooks"
import { WrittenCalls } from "./written-calls"

/** Repairs or refuses each call of a reply. */
export function mendCalls(runtime: Runtime): Stage {
  return (next, { session, kind }) =>
    async function* (request, signal) {
      if (kind !== "step" || request.tools.length === 0) return yield* next(request, signal)
      session.isMended = true
      const reply = new HeldReply(runtime, session, request)
      for await (const events of next(withPathFirst(request), signal)) {
        const out: Event[] = []
        for (const event of events) reply.push(event, out)
        yield out
      }
    }
}

/**
 * Declares `write`'s path before its content, which models forget after a long file.
 * It is done here, and not in the tool's definition, so that it reaches only replies that are checked for a cut.
 */
function withPathFirst(request: ModelRequest): ModelRequest {
  const schema = request.tools.find(({ name }) => name === "write")?.schema
  const { filePath, ...others } = schema?.properties ?? {}
  if (!filePath || Object.keys(schema?.properties ?? {})[0] === "filePath") return request
  const required = schema?.required?.toSorted((a, b) => Number(b === "filePath") - Number(a === "filePath"))
  return request.withSchema("write", { ...schema, properties: { filePath, ...others }, required })
}

/** Text goes on as it arrives. Calls are held to the end, which alone tells whether the last one is whole. */
class HeldReply {
  private readonly tools: Tools
  private readonly assembler: CallAssembler
  private written: WrittenCalls | undefined
  private firstCall: Event | undefined
  private isAnnounced = false
  private isTorn = false
  private finish: Finish | undefined
  private usage: Usage | undefined

  constructor(
    private readonly runtime: Runtime,
    private readonly session: Session,
    private readonly request: ModelRequest,
  ) {
    this.tools = new Map(request.tools.map(({ name, schema }) => [name, offer(name, () => schema)]))
    this.assembler = new CallAssembler(this.tools)
    if (runtime.settings.textCalls && !request.forbidsCalls) this.written = new WrittenCalls()
  }

  push(event: Event, out: Event[]): void {
    switch (event.type) {
      case "text":
      case "reasoning":
        if (!this.written) break
        try {
          return this.written.push(event, out)
        } catch (error) {
          this.runtime.failed("stream", error)
          return this.stopWatching(out)
        }
      case "call":
        this.firstCall ??= event
        this.stopWatching(out)
        for (const piece of event.pieces) this.assembler.add(piece)
        if (!this.isAnnounced) this.runtime.guard("stream", () => this.announce(out))
        return
      case "finish":
        // Some servers send a reason with each chunk. One that tells of a cut stands.
        if (!isCutShort(this.finish)) this.finish = event
        return
      case "usage":
        this.usage = event
        return
      case "other":
        this.isTorn ||= event.isTorn === true
        break
      case "failure":
        // The held calls are dropped, since they may be incomplete.
        this.stopWatching(out)
        break
      case "end":
        this.release(out)
    }
    out.push(event)
  }

  private stopWatching(out: Event[]): void {
    this.written?.flush(out)
    this.written = undefined
  }

  /** Lets OpenCode show which tool is being prepared during a long call, where that cannot make it run. */
  private announce(out: Event[]): void {
    const [call] = this.assembler.calls
    if (!call?.id || call.arguments === "" || !needsArguments(this.tools.get(call.name))) return
    this.isAnnounced = true
    out.push(callEvent({ ...call, index: 0, arguments: "" }, this.firstCall))
  }

  private release(out: Event[]): void {
    const { runtime, session, finish, usage } = this
    const isSpent = (usage?.completion ?? 0) >= (this.request.maxTokens || Infinity)
    const wasCut = this.isTorn || isSpent || isCutShort(finish)
    const streamed = this.assembler.calls.filter((call) => call.name || call.arguments || call.id)
    const recovered = (!wasCut && runtime.guard("stream", () => this.recover(out))) || []
    if (recovered.length === 0) this.stopWatching(out)

    const outgoing = [...streamed, ...recovered].flatMap((call, index) => {
      const faults = [...call.faults, ...(call.id ? [] : ["no-id"])]
      if (finish?.reason !== "calls") faults.push("finish-reason")
      const earlier: Change[] = recovered.length
        ? [{ kind: "text-call", what: "text-call" }]
        : faults.map((what) => ({ kind: "stream", what }))
      const { verdict, outgoing } = settle(call, this.tools, wasCut && index === streamed.length - 1, earlier, runtime)
      const [first] = outgoing
      if (first)
        runtime.guard("record", () => recordVerdict(runtime, { session, id: first.id, tool: first.name }, verdict))
      return outgoing
    })
    outgoing.forEach((call, index) => {
      const id = index === 0 && this.isAnnounced ? undefined : call.id
      out.push(callEvent({ ...call, index, id }, this.firstCall ?? finish))
    })

    if (outgoing.length > 0 && finish?.reason !== "filter") out.push(finishEvent("calls", finish))
    // With no call to answer, that reason would have the model asked again, for ever.
    else if (finish) out.push(finish.reason === "calls" ? finishEvent("stop", finish) : finish)
    if (usage) out.push(usage)
  }

  /** The calls that were written as text, if they may run. */
  private recover(out: Event[]): StreamedCall[] {
    const { runtime, session } = this
    const calls = this.written?.end(out) ?? []
    if (calls.length === 0) return []
    const recovery = mayRecover(calls, this.request.seen, this.tools, runtime.settings.bareJsonCalls)
    if (recovery.run)
      return withoutRepeats(calls).map((call) => ({ ...call, id: newCallId(), extras: {}, faults: new Set() }))
    if (!recovery.withheld) return []
    runtime.log("withheld", { tool: recovery.withheld, model: session.model })
    const notice =
      `The model wrote a call to ${recovery.withheld} as plain JSON, which may be only an example, so it was not run. ` +
      'To run such calls, set the option "bareJsonCalls": "all".'
    runtime.notify(notice, { sessionID: session.id, once: `bare-json ${session.id}` })
    return []
  }
}

function isCutShort(finish: Finish | undefined): boolean {
  return finish !== undefined && finish.reason !== "stop" && finish.reason !== "calls"
}
