import type { Change } from "../calls/rules/apply-rules"
import { needsArguments } from "../calls/unrunnable-call"
import type { Tools } from "../calls/tools"
import { CallAssembler, type StreamedCall } from "./assemble"
import { seenBy, toolsOf, type CallDelta, type ChatRequest, type Chunk, type Delta } from "./chat"
import { Ending } from "./ending"
import { dataOf, toEvent } from "./events"
import { ReplyText } from "./reply-text"
import { mayRecover, withoutRepeats, type BareJsonPolicy } from "../text-calls/may-run"
import { newCallId, settle, type Settled } from "./settle"

export interface ReplySettings {
  textCalls: boolean
  bareJsonCalls: BareJsonPolicy
}

/** Told everything before OpenCode sees it. */
export interface ReplyObserver {
  settled(call: Settled): void
  /** A bare JSON call stayed text only because of the `bareJsonCalls` setting. */
  withheld(tool: string): void
  failed(error: unknown): void
}

const ENVELOPE_KEYS = new Set("id object created model system_fingerprint service_tier choices".split(" "))
const CHOICE_KEYS = new Set(["index", "delta", "finish_reason"])
const CALL_KEYS = new Set(["tool_calls", "function_call", "role"])

/**
 * Mends one streamed reply, event by event. Text goes on as it arrives.
 * Calls are held to the end, since only the finish reason and the usage tell whether the last one is whole.
 */
export class Reply {
  private readonly tools: Tools
  private readonly assembler: CallAssembler
  private readonly ending: Ending
  private text: ReplyText | undefined
  private envelope: Chunk = {}
  private hasFailed = false
  private isClosed = false
  private announced: StreamedCall | undefined

  constructor(
    private readonly request: ChatRequest,
    private readonly settings: ReplySettings,
    private readonly observer: ReplyObserver,
  ) {
    this.tools = toolsOf(request)
    this.assembler = new CallAssembler(this.tools)
    this.ending = new Ending(request.max_tokens ?? request.max_completion_tokens)
    this.text = settings.textCalls && request.tool_choice !== "none" ? new ReplyText() : undefined
  }

  /** Gives what to send on for one event, which may be nothing yet. */
  push(event: string): string {
    const data = this.isClosed ? undefined : dataOf(event)
    if (data === undefined) return `${event}\n\n`
    if (data.length < 16 && data.trim() === "[DONE]") return `${this.end()}${event}\n\n`
    try {
      return this.read(JSON.parse(data) as Chunk, data) ?? `${event}\n\n`
    } catch (error) {
      // The lost event may have held a piece of a call. What to make of the event itself is up to OpenCode.
      this.hasFailed ||= data.trim() !== ""
      if (!(error instanceof SyntaxError)) this.observer.failed(error)
      return `${event}\n\n`
    }
  }

  /** The stream is over: gives the held text, the calls, the finish reason and the usage. */
  end(): string {
    if (this.isClosed) return ""
    const wasCut = this.hasFailed || this.ending.isCut
    const streamed = this.assembler.calls.filter((call) => call.name || call.arguments || call.id)
    const { shown, calls: recovered } = streamed.length || wasCut ? { shown: "", calls: [] } : this.recover()
    const isFinishWrong = streamed.length > 0 && this.ending.reason !== "tool_calls"

    const outgoing = [...streamed, ...recovered].flatMap((call, index) => {
      const faults = [...call.faults, ...(call.id ? [] : ["no-id"]), ...(isFinishWrong ? ["finish-reason"] : [])]
      const earlier: Change[] = recovered.length
        ? [{ kind: "text-call", what: "text-call" }]
        : faults.map((what) => ({ kind: "stream", what }))
      const isCut = wasCut && index === streamed.length - 1
      const settled = settle(call, this.tools, isCut, earlier, (error) => this.observer.failed(error))
      this.observer.settled(settled)
      return settled.outgoing
    })
    const calls = outgoing.map(({ id, name, arguments: text, extras }, index) => {
      const header = index === 0 && this.announced ? {} : { id, type: "function" }
      const parts = { ...("id" in header ? { name } : {}), arguments: text }
      return this.event({ tool_calls: [{ ...extras, index, ...header, function: parts }] })
    })
    const held = recovered.length ? "" : this.abandon()
    this.isClosed = true
    return shown + held + calls.join("") + this.ending.release(outgoing.length > 0, this.chunk({}))
  }

  /** The stream broke: gives the held text. Its calls are dropped, since they may be incomplete. */
  abandon(): string {
    const held = this.text?.flush()
    return held ? this.event(held) : ""
  }

  /** `undefined` sends the event on as it came. */
  private read(chunk: Chunk, data: string): string | undefined {
    if (chunk.error) {
      this.isClosed = true
      return `${this.abandon()}data:${data}\n\n`
    }
    const choice = chunk.choices?.[0]?.index ? undefined : chunk.choices?.[0]
    this.ending.note(chunk, choice?.finish_reason)
    const delta = choice?.delta ?? {}
    if (choice) this.envelope = chunk

    const calls = callsIn(delta)
    calls.forEach((call, position) => this.assembler.add(call, data, position))
    const isTextChanged = this.rewriteText(delta, calls.length > 0)
    const isFinishing = this.ending.reason !== undefined
    if (!calls.length && !isTextChanged && !isFinishing) return undefined

    if (choice) choice.finish_reason = null
    const hasText = hasOther(delta, CALL_KEYS)
    const hasMore = hasText || hasOther(choice ?? {}, CHOICE_KEYS) || hasOther(chunk, ENVELOPE_KEYS)
    if (!hasMore) return this.announce()
    delete delta.tool_calls
    delete delta.function_call
    if (hasText || !isFinishing) return toEvent(chunk) + this.announce()
    this.ending.hold(chunk)
    return this.announce()
  }

  private rewriteText(delta: Delta, hasCall: boolean): boolean {
    try {
      return this.text?.rewrite(delta, hasCall) ?? false
    } catch (error) {
      this.observer.failed(error)
      Object.assign(delta, this.text?.flush())
      this.text = undefined
      return true
    }
  }

  /** Lets OpenCode show which tool is being prepared during a long call, where that cannot make it run. */
  private announce(): string {
    const [call] = this.assembler.calls
    if (this.announced || !call?.id || call.arguments === "") return ""
    try {
      if (!needsArguments(this.tools.get(call.name))) return ""
    } catch (error) {
      this.observer.failed(error)
      return ""
    }
    this.announced = call
    const header = {
      ...call.extras,
      index: 0,
      id: call.id,
      type: "function",
      function: { name: call.name, arguments: "" },
    }
    return this.event({ tool_calls: [header] })
  }

  private recover(): { shown: string; calls: StreamedCall[] } {
    try {
      const { delta, calls = [] } = this.text?.end() ?? {}
      const shown = delta ? this.event(delta) : ""
      if (calls.length === 0) return { shown, calls: [] }
      const recovery = mayRecover(calls, seenBy(this.request), this.tools, this.settings.bareJsonCalls)
      if (!recovery.run && recovery.withheld) this.observer.withheld(recovery.withheld)
      const toStreamed = ({ name, arguments: text }: (typeof calls)[number]): StreamedCall => ({
        id: newCallId(),
        name,
        arguments: text,
        extras: {},
        faults: new Set(),
      })
      return { shown, calls: recovery.run ? withoutRepeats(calls).map(toStreamed) : [] }
    } catch (error) {
      this.observer.failed(error)
      return { shown: "", calls: [] }
    }
  }

  private event(delta: Delta): string {
    return toEvent(this.chunk(delta))
  }

  private chunk(delta: Delta): Chunk {
    const envelope = Object.entries(this.envelope).filter(([key]) => ENVELOPE_KEYS.has(key))
    return { ...Object.fromEntries(envelope), choices: [{ index: 0, delta, finish_reason: null }] }
  }
}

const NO_CALLS: CallDelta[] = []

function callsIn({ tool_calls: calls, function_call: legacy }: Delta): CallDelta[] {
  return calls?.length ? calls : legacy ? [{ function: legacy }] : NO_CALLS
}

function hasOther(fields: object, known: ReadonlySet<string>): boolean {
  for (const key in fields) {
    const value = (fields as Record<string, unknown>)[key]
    if (value !== null && value !== "" && !known.has(key)) return true
  }
  return false
}
