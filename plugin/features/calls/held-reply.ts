import type { Change } from "./rules/apply-rules"
import { offer, type Tools } from "./tools"
import { memoize } from "../../runtime/memoize"
import type { Runtime } from "../../runtime/runtime"
import { CallAssembler, type StreamedCall } from "./assemble-calls"
import type { End, Event, Failure, Finish, Usage } from "../../pipeline/wire/events"
import { END, finishEvent } from "../../pipeline/wire/make-events"
import type { ModelRequest, ToolDefinition } from "../../pipeline/wire/request"
import { OutgoingCalls } from "./outgoing-calls"
import { isParserError, quotedOutput } from "../../servers/parser-errors"
import { withShortRuns } from "./twin-calls"
import type { Session } from "../../pipeline/session"
import { newCallId, settle, type Cut } from "./settle-call"
import { recordVerdict, type RefusalListener } from "./hooks"
import { WrittenCalls, type Found } from "./text/written-calls"
import type { Call } from "../../pipeline/wire/events"
import { isPlanning } from "../../pipeline/users-move"
import type { Step } from "./text/may-run"
import { CallState } from "./state"

/** Without it, a model sends all the calls again, and is cut off in the same place. */
const AMONG_OTHERS = "\nSend only this call again. The others in your reply have their own results."

const RAN_ONCE = "(A call that your reply repeated straight away was run only once.)"
/** Servers stop a few tokens short of the window. */
const WINDOW_SLACK = 4
const SMALLEST_WINDOW = 2048

const toolsOf = memoize(
  (definitions: readonly ToolDefinition[]): Tools =>
    new Map(definitions.map(({ name, schema }) => [name, offer(name, () => schema)])),
)

/** Text goes on as it arrives. The last call is held to the end, which alone tells whether it is whole. */
export class HeldReply {
  private readonly tools: Tools
  private readonly assembler: CallAssembler
  private readonly written: WrittenCalls
  private readonly outgoing: OutgoingCalls
  /** Whether calls written as text count in this reply, and whether its text is still being watched for them. */
  private readonly readsText: boolean
  private isWatching: boolean
  /** How many pieces of arguments have come, for all calls together. */
  private argumentPieces = 0
  private firstCall: Event | undefined
  private isTorn = false
  private finish: Finish | undefined
  private usage: Usage | undefined

  constructor(
    private readonly runtime: Runtime,
    private readonly session: Session,
    private readonly request: ModelRequest,
    step: Step,
    private readonly onRefusal: RefusalListener,
  ) {
    this.tools = toolsOf(request.tools)
    this.assembler = new CallAssembler(this.tools)
    this.written = new WrittenCalls(runtime, session, step, this.tools)
    this.outgoing = new OutgoingCalls(runtime, this.tools)
    this.isWatching = runtime.settings.textCalls && !request.forbidsCalls && !isPlanning(session)
    this.readsText = this.isWatching
  }

  push(event: Event, out: Event[]): void {
    switch (event.type) {
      case "text":
      case "reasoning":
        if (!this.isWatching) return void out.push(event)
        try {
          return this.written.push(event, out)
        } catch (error) {
          this.runtime.failed("stream", error)
          return this.stopWatching(out)
        }
      case "call": {
        const first = (this.firstCall ??= event)
        this.stopWatching(out)
        for (const piece of event.pieces) this.assembler.add(piece)
        this.argumentPieces += event.pieces.filter((piece) => piece.arguments).length
        return this.runtime.guard("stream", () => this.outgoing.advance(this.assembler.calls, first, out))
      }
      case "finish":
        // Some servers send a reason with each chunk. One that tells of a cut stands.
        if (!isCutShort(this.finish)) this.finish = event
        return
      case "usage":
        this.usage = event
        return
      case "other":
        this.isTorn ||= event.isTorn === true
        return void out.push(event)
      case "failure":
        return this.failed(event, out)
      case "end":
        return this.ended(event, out)
    }
  }

  private get streamed(): StreamedCall[] {
    const { early } = this.outgoing
    const held = this.assembler.calls.slice(early.length)
    return [...early, ...held.filter((call) => call.name || call.arguments || call.id)]
  }

  private stopWatching(out: Event[]): void {
    if (this.isWatching) this.written.flush(out)
    this.isWatching = false
  }

  /** The held calls are dropped, since OpenCode sends the request again. That would not help a parser that failed. */
  private failed(failure: Failure, out: Event[]): void {
    const { runtime, streamed } = this
    const isOfParser = isParserError(failure) && !this.request.forbidsCalls
    const quote = isOfParser && this.readsText ? quotedOutput(failure) : undefined
    const quoted = (quote && runtime.guard("stream", () => this.written.inQuote(quote).runnable)) || []
    this.stopWatching(out)

    const [begun] = streamed
    const isSameCall = streamed.length === 1 && begun?.name === quoted[0]?.name
    if (quoted.length > 0 && (!begun || isSameCall)) {
      const calls = quoted.map((call, index) => asStreamed(call, index === 0 ? begun : undefined))
      this.release(calls, undefined, [{ kind: "text-call", what: "quoted-call" }], out)
    } else if (isOfParser && begun) {
      this.release(streamed, "parser", undefined, out)
    } else {
      return void out.push(failure)
    }
    out.push(END)
  }

  private ended(end: End, out: Event[]): void {
    const { streamed, finish, usage } = this
    const cut = this.cutOf(end)
    const found: Found = (this.isWatching && this.runtime.guard("stream", () => this.written.end(!!cut, out))) || {}
    if (found.runnable) {
      const recovered = found.runnable.map((call) => asStreamed(call))
      this.release(recovered, undefined, [{ kind: "text-call", what: "text-call" }], out)
      return void out.push(end)
    }
    this.stopWatching(out)
    if (streamed.length > 0) {
      this.release(streamed, cut, undefined, out)
      return void out.push(end)
    }
    const hasDroppedCall = finish?.reason === "calls"
    // With no call to answer, that reason would have OpenCode ask again, for ever.
    if (finish) out.push(hasDroppedCall ? finishEvent("stop", finish) : finish)
    if (usage) out.push(usage)
    out.push({ ...end, unrunCalls: found.unrun, hasDroppedCall })
  }

  /** What stopped the reply before its last call was complete, if anything may have. */
  private cutOf(end: End): Cut | undefined {
    const { finish, usage } = this
    const last = this.streamed.at(-1)
    if (finish?.reason === "repetition") return "repetition"
    // A server that counts more than was asked for has ignored the limit, or counts reasoning apart.
    const isSpent = finish?.reason === "limit" || (usage !== undefined && usage.completion === this.request.maxTokens)
    if (isSpent || this.hasFilledWindow()) return "limit"
    const brokeOff = !finish && end.raw === "" && last !== undefined && !last.arguments.trimEnd().endsWith("}")
    return this.isTorn || brokeOff || isCutShort(finish) ? "stream" : undefined
  }

  /** LiteLLM in front of Ollama reports a reply that ran into the end of the window as if it were whole. */
  private hasFilledWindow(): boolean {
    if (!this.usage) return false
    const { window } = this.session
    const total = this.usage.prompt + this.usage.completion
    // A prompt that is over the window by itself shows that the server's real window is larger.
    if (window && this.usage.prompt <= window && total >= window - WINDOW_SLACK) return true
    // LiteLLM often hides the window too. Ollama's is usually a power of two, and it sends each call in one piece.
    const isUnstreamed = this.argumentPieces > 0 && this.argumentPieces <= this.assembler.calls.length
    return isUnstreamed && total >= SMALLEST_WINDOW && Number.isInteger(Math.log2(total))
  }

  /** Sends the calls on, with the finish reason that fits them. `origin` says how calls that were not streamed were found. */
  private release(all: StreamedCall[], cut: Cut | undefined, origin: Change[] | undefined, out: Event[]): void {
    const { runtime, session, finish, usage } = this
    const whole = cut ? all.slice(0, -1) : all
    // A streamed call may have run before its twin arrives, so one twin is kept for the loop guard to answer.
    // Three in a row would raise OpenCode 1.x's own loop prompt.
    const distinct = origin || runtime.settings.loopGuard ? withShortRuns(whole, origin ? 1 : 2) : whole
    const calls = [...distinct, ...all.slice(whole.length)]
    calls.forEach((call, index) => {
      const faults = [...call.faults, ...(call.id ? [] : ["no-id"])]
      if (finish?.reason !== "calls" && finish?.reason !== "limit") faults.push("finish-reason")
      if (index === 0 && calls.length < all.length) faults.push("twin-calls")
      const earlier = origin ?? faults.map((what): Change => ({ kind: "stream", what }))
      const ownCut = index === distinct.length ? cut : undefined
      const { verdict, outgoing } = settle(call, this.tools, ownCut, earlier, runtime)
      if (verdict.outcome === "refused" && calls.length > 1) verdict.message += AMONG_OTHERS
      runtime.guard("record", () => {
        const [{ id, name: tool } = { id: "", name: "" }] = outgoing
        const isCostly = ownCut === "limit" || ownCut === "repetition"
        const isEmpty = recordVerdict(runtime, { session, id, tool }, verdict, this.onRefusal, isCostly)
        if (origin && calls.length < all.length) session.slot(CallState).notes.set(id, RAN_ONCE)
        // Only a whole reply says anything about the model.
        if (finish && !cut) session.called(isEmpty)
      })
      if (index >= this.outgoing.early.length) this.outgoing.send(outgoing, this.firstCall ?? finish, out)
    })
    out.push(finish?.reason === "filter" ? finish : finishEvent("calls", finish))
    if (usage) out.push(usage)
  }
}

function asStreamed({ name, arguments: text }: Call, begun?: StreamedCall): StreamedCall {
  return { id: begun?.id ?? newCallId(), name, arguments: text, extras: begun?.extras ?? {}, faults: new Set() }
}

function isCutShort(finish: Finish | undefined): boolean {
  return finish !== undefined && !["stop", "calls", "other"].includes(finish.reason)
}
