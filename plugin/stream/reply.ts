import type { Change } from "../calls/rules"
import { needsArguments } from "../calls/stand-in"
import type { Tools } from "../calls/tools"
import { CallAssembler, type StreamedCall } from "./assemble"
import { toolsOf, type ChatRequest, type Choice, type Chunk, type Delta } from "./chat"
import { dataOf, toEvent } from "./events"
import { ReplyText } from "./reply-text"
import { mayRecover, type BareJsonPolicy } from "./recover"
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

const CUT_SHORT = /^(?:length|max_tokens|model_length|content_filter|error|abort)$/i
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
  private text: ReplyText | undefined
  private envelope: Chunk = {}
  private finishReason: string | undefined
  private usedTokens = 0
  private hasFailed = false
  private isClosed = false
  private announced: StreamedCall | undefined
  /** The usage and whatever else followed the finish reason. */
  private trailer = ""

  constructor(
    private readonly request: ChatRequest,
    private readonly settings: ReplySettings,
    private readonly observer: ReplyObserver,
  ) {
    this.tools = toolsOf(request)
    this.assembler = new CallAssembler(this.tools)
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
    const limit = this.request.max_tokens ?? this.request.max_completion_tokens ?? 0
    const wasCut = this.hasFailed || CUT_SHORT.test(this.finishReason ?? "") || (limit > 0 && this.usedTokens >= limit)
    const streamed = this.assembler.calls.filter((call) => call.name || call.arguments || call.id)
    const { shown, calls: recovered } = streamed.length || wasCut ? { shown: "", calls: [] } : this.recover()
    const isFinishWrong = streamed.length > 0 && this.finishReason !== "tool_calls"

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
      return this.event({ delta: { tool_calls: [{ ...extras, index, ...header, function: parts }] } })
    })
    const held = recovered.length ? "" : this.abandon()
    this.isClosed = true
    return shown + held + calls.join("") + this.finish(outgoing.length > 0) + this.trailer
  }

  /** The stream broke: gives the held text. Its calls are dropped, since they may be incomplete. */
  abandon(): string {
    const held = this.text?.flush()
    return held ? this.event({ delta: held }) : ""
  }

  /** `undefined` sends the event on as it came. */
  private read(chunk: Chunk, data: string): string | undefined {
    if (chunk.error) {
      this.isClosed = true
      return `${this.abandon()}data:${data}\n\n`
    }
    this.usedTokens = chunk.usage?.completion_tokens ?? this.usedTokens
    const choice = chunk.choices?.[0]
    if (!choice || choice.index) return this.finishReason === undefined ? undefined : this.delay(chunk)
    this.envelope = chunk

    const delta = choice.delta ?? {}
    const calls = delta.tool_calls?.length
      ? delta.tool_calls
      : delta.function_call
        ? [{ function: delta.function_call }]
        : []
    calls.forEach((call, position) => this.assembler.add(call, data, position))
    const isTextChanged = this.rewriteText(delta, calls.length > 0)
    const finish = choice.finish_reason
    if (!calls.length && !isTextChanged && !finish) return undefined

    if (finish) {
      // Some servers send a reason with each chunk. One that tells of a cut stands.
      if (!CUT_SHORT.test(this.finishReason ?? "")) this.finishReason = finish
      choice.finish_reason = null
    }
    const hasMore = hasOther(delta, CALL_KEYS) || hasOther(choice, CHOICE_KEYS) || hasOther(chunk, ENVELOPE_KEYS)
    if (!hasMore) return this.announce()
    delete delta.tool_calls
    delete delta.function_call
    return (finish && !hasOther(delta, CALL_KEYS) ? this.delay(chunk) : toEvent(chunk)) + this.announce()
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

  private delay(chunk: Chunk): string {
    this.trailer += toEvent(chunk)
    return ""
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
    return this.event({ delta: { tool_calls: [header] } })
  }

  private recover(): { shown: string; calls: StreamedCall[] } {
    try {
      const { delta, calls = [] } = this.text?.end() ?? {}
      const shown = delta ? this.event({ delta }) : ""
      if (calls.length === 0) return { shown, calls: [] }
      const recovery = mayRecover(calls, this.request, this.tools, this.settings.bareJsonCalls)
      if (!recovery.run && recovery.withheld) this.observer.withheld(recovery.withheld)
      const toStreamed = ({ name, arguments: text }: (typeof calls)[number]): StreamedCall => ({
        id: newCallId(),
        name,
        arguments: text,
        extras: {},
        faults: new Set(),
      })
      return { shown, calls: recovery.run ? calls.map(toStreamed) : [] }
    } catch (error) {
      this.observer.failed(error)
      return { shown: "", calls: [] }
    }
  }

  private finish(hasCalls: boolean): string {
    const sent = this.finishReason
    if (hasCalls && sent !== "content_filter") return this.event({ delta: {}, finish_reason: "tool_calls" })
    // With no call to answer, `tool_calls` would have the model asked again, for ever.
    return sent ? this.event({ delta: {}, finish_reason: sent === "tool_calls" ? "stop" : sent }) : ""
  }

  private event(choice: Choice & { delta: Delta }): string {
    const envelope = Object.entries(this.envelope).filter(([key]) => ENVELOPE_KEYS.has(key))
    return toEvent({ ...Object.fromEntries(envelope), choices: [{ index: 0, finish_reason: null, ...choice }] })
  }
}

function hasOther(fields: object, known: ReadonlySet<string>): boolean {
  for (const key in fields) {
    const value = (fields as Record<string, unknown>)[key]
    if (value !== null && value !== "" && !known.has(key)) return true
  }
  return false
}
