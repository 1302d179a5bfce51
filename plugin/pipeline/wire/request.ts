import { isRecord, type Schema } from "../../runtime/json-schema"
import { memoize } from "../../runtime/memoize"
import type { ChatRequest, Message } from "./chat"
import type { Reshape } from "./reshape"

const MODEL_PATH = /\/(chat\/completions|responses|messages)\/?(?=\?|$)/
/** About what an image costs the model, in bytes of text. */
const MEDIA_BYTES = 6000

/** The provider's base URL, if `url` is that of a request to a model, and whether that is a chat completion. */
export function splitModelURL(url: string): { baseURL?: string; isChat: boolean } {
  const api = MODEL_PATH.exec(url)?.[1]
  return { baseURL: api && url.replace(MODEL_PATH, ""), isChat: api === "chat/completions" }
}

export interface ToolDefinition {
  name: string
  schema: Schema | undefined
}

export interface ToolResult {
  /** Its index among the request's results. */
  position: number
  tool: string
  text: string
  /** It answers the latest reply that made calls, and the model has said nothing since. */
  isNewest: boolean
}

const definitionsOf = memoize((tools: NonNullable<ChatRequest["tools"]>): ToolDefinition[] =>
  tools.flatMap(({ function: each }) => (each?.name ? [{ name: each.name, schema: each.parameters }] : [])),
)

/** A request for a streamed chat completion. It is immutable: each `with` method returns a copy. */
export class ModelRequest {
  private knownTurnStart: number | undefined
  private knownExcess: number | undefined

  constructor(
    private readonly body: ChatRequest,
    private spelled?: string,
  ) {}

  get text(): string {
    return (this.spelled ??= JSON.stringify(this.body))
  }

  /**
   * Its size as the model gets it: with each inline image at what it costs, and without the reasoning of earlier turns,
   * which chat templates drop.
   */
  get bytes(): number {
    this.knownExcess ??= excessBytes(this.body.messages, this.turnStart)
    return Buffer.byteLength(this.text) - this.knownExcess
  }

  /** The size of the system prompt and the tools. */
  get ownBytes(): number {
    return JSON.stringify([this.system, this.body.tools]).length
  }

  get messages(): readonly Message[] {
    return this.body.messages
  }

  get maxTokens(): number | undefined {
    return this.body.max_tokens ?? this.body.max_completion_tokens
  }

  /** The offered tools. The array is reused while they do not change, so callers can cache by it. */
  get tools(): readonly ToolDefinition[] {
    return this.body.tools ? definitionsOf(this.body.tools) : []
  }

  get forbidsCalls(): boolean {
    return this.body.tool_choice === "none"
  }

  /** Whether the model is free to call a tool. At OpenCode's step limit, whose message is an assistant's, it is not. */
  get mayCall(): boolean {
    return this.tools.length > 0 && !this.forbidsCalls && this.body.messages.at(-1)?.role !== "assistant"
  }

  /** The user's latest message. */
  get prompt(): string {
    return textOf(this.body.messages[this.turnStart - 1] ?? {})
  }

  /** The texts of the system prompt, the user and the tools. */
  get textsOfOthers(): string[] {
    return this.body.messages.filter(({ role }) => role !== "assistant").map(textOf)
  }

  get textsOfModel(): string[] {
    return this.body.messages.filter(({ role }) => role === "assistant").map(textOf)
  }

  get results(): ToolResult[] {
    const results: ToolResult[] = []
    const { messages } = this.body
    // At OpenCode's step limit, the last message is one that it wrote in the model's name.
    const latest = messages.findLastIndex(({ role }, index) => role === "assistant" && index < messages.length - 1)
    let calls: Message["tool_calls"]
    messages.forEach((message, index) => {
      calls = message.tool_calls ?? calls
      if (message.role !== "tool") return
      const name = calls?.find(({ id }) => id === message.tool_call_id)?.function?.name
      const tool = typeof name === "string" ? name : ""
      results.push({ position: results.length, tool, text: textOf(message), isNewest: index > latest })
    })
    return results
  }

  /** All but the system prompt, as one text. */
  get transcript(): string {
    const line = (message: Message) =>
      `[${message.role}] ${textOf(message)}${message.tool_calls ? JSON.stringify(message.tool_calls) : ""}`
    const conversation = this.body.messages.filter(({ role }) => role !== "system")
    return conversation.map(line).join("\n\n")
  }

  /** Gives the session's next request, whose JSON is `text`. What was measured of the earlier messages is reused. */
  extendedBy(added: Message[], text: string): ModelRequest {
    const next = new ModelRequest({ ...this.body, messages: this.body.messages.concat(added) }, text)
    if (added.some(({ role }) => role === "user")) return next
    next.knownTurnStart = this.knownTurnStart
    if (this.knownExcess !== undefined) next.knownExcess = this.knownExcess + excessBytes(added, 0)
    return next
  }

  withTranscript(content: string): ModelRequest {
    return this.with({ messages: [...this.system, { role: "user", content }] })
  }

  /** Adds what the model said and a reminder at the end, so that the server can keep its cache of the rest. */
  withReminder(said: string, reminder: string): ModelRequest {
    const { messages } = this.body
    const last = messages.at(-1)
    // After a new user message, many templates render the whole turn differently, and the server reads it all again.
    const endsInResult = last?.role === "tool"
    // A small model takes a request that was answered with nothing as settled, and asks for the next one.
    const isUnanswered = last?.role === "user" && !said
    if (last && (endsInResult || isUnanswered)) {
      const text = `\n\n<system-reminder>\n${said && `You replied: ${said}\n`}${reminder}\n</system-reminder>`
      const content = Array.isArray(last.content)
        ? [...last.content, { type: "text", text }]
        : (last.content ?? "") + text
      return this.with({ messages: [...messages.slice(0, -1), { ...last, content }] })
    }
    // Some templates reject an assistant message with nothing in it.
    const added = [
      { role: "assistant", content: said || "..." },
      { role: "user", content: reminder },
    ]
    return this.with({ messages: [...messages, ...added] })
  }

  /** `texts` has one entry for each of `results`. A result's images stay. */
  withResults(texts: string[]): ModelRequest {
    let position = 0
    const messages = this.body.messages.map((message) => {
      const text = message.role === "tool" ? texts[position++] : undefined
      if (text === undefined || text === textOf(message)) return message
      const media = Array.isArray(message.content) ? message.content.filter((part) => part.text === undefined) : []
      return { ...message, content: media.length ? [{ type: "text", text }, ...media] : text }
    })
    return this.with({ messages })
  }

  withMaxTokens(count: number): ModelRequest {
    if (count === this.maxTokens) return this
    const keys = ["max_tokens", "max_completion_tokens"].filter((key) => key in this.body)
    return this.with(Object.fromEntries(keys.map((key) => [key, count])))
  }

  withSchema(name: string, parameters: Schema): ModelRequest {
    const tools = this.body.tools?.map((tool) =>
      tool.function?.name === name ? { ...tool, function: { ...tool.function, parameters } } : tool,
    )
    return this.with({ tools })
  }

  reshaped(reshape: Reshape): ModelRequest {
    return new ModelRequest(reshape(this.body))
  }

  /** The index after the user's latest message. */
  private get turnStart(): number {
    return (this.knownTurnStart ??= this.body.messages.findLastIndex(({ role }) => role === "user") + 1)
  }

  private get system(): Message[] {
    return this.body.messages.filter(({ role }) => role === "system")
  }

  private with(fields: Partial<ChatRequest>): ModelRequest {
    return new ModelRequest({ ...this.body, ...fields })
  }
}

/** How many bytes of the messages take no room in the window: most of an image, and reasoning before `turnStart`. */
function excessBytes(messages: Message[], turnStart: number): number {
  let bytes = 0
  messages.forEach((message, index) => {
    if (Array.isArray(message.content)) for (const part of message.content) bytes += mediaExcess(part)
    if (index < turnStart) bytes += spelledBytes(message.reasoning_content) + spelledBytes(message.reasoning)
  })
  return bytes
}

function spelledBytes(text: unknown): number {
  return typeof text === "string" ? Buffer.byteLength(JSON.stringify(text)) : 0
}

/** How many bytes of a part's inline image or file take no room in the window. */
function mediaExcess(part: object): number {
  const urls = Object.values(part).map((media) => isRecord(media) && (media.url ?? media.file_data))
  const url = urls.find((each) => typeof each === "string")
  return url?.startsWith("data:") ? Math.max(0, url.length - MEDIA_BYTES) : 0
}

function textOf({ content }: Message): string {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n")
}
