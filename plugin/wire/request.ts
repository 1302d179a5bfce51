import type { Schema } from "../runtime/json-schema"
import type { ChatRequest, Message } from "./chat"
import type { Reshape } from "./reshape"

const MODEL_PATH = /\/(chat\/completions|responses|messages)\/?(?=\?|$)/
const INLINE_MEDIA = /"(?:url|file_data)":"data:[^"]*/g
/** About what an image costs the model, in bytes of text. */
const MEDIA_BYTES = 6000

/** The provider's base URL, if `url` is that of a request to a model, and whether that is a chat completion. */
export function splitModelURL(url: string): { baseURL?: string; isChat: boolean } {
  const api = MODEL_PATH.exec(url)?.[1]
  return { baseURL: api && url.replace(MODEL_PATH, ""), isChat: api === "chat/completions" }
}

/** A request for a streamed chat completion. A change gives a new one. */
export class ModelRequest {
  constructor(
    private readonly body: ChatRequest,
    private spelled?: string,
  ) {}

  static read(text: string): ModelRequest | undefined {
    const body = JSON.parse(text) as ChatRequest
    return body.stream && Array.isArray(body.messages) ? new ModelRequest(body, text) : undefined
  }

  get text(): string {
    return (this.spelled ??= JSON.stringify(this.body))
  }

  /**
   * Its size as the model gets it: with each inline image at what it costs, and without the reasoning of earlier turns,
   * which chat templates drop. Quotes in a message are escaped, so none can pass for an image.
   */
  get bytes(): number {
    const excess = Array.from(this.text.matchAll(INLINE_MEDIA), ([media]) => Math.max(0, media.length - MEDIA_BYTES))
    const { messages } = this.body
    const earlier = messages.slice(0, messages.findLastIndex(({ role }) => role === "user") + 1)
    const dropped = earlier.flatMap((message) => [message.reasoning_content, message.reasoning])
    for (const text of dropped) if (typeof text === "string") excess.push(Buffer.byteLength(JSON.stringify(text)))
    return excess.reduce((bytes, each) => bytes - each, Buffer.byteLength(this.text))
  }

  /** The size of the system prompt and the tools. */
  get ownBytes(): number {
    return JSON.stringify([this.system, this.body.tools]).length
  }

  get maxTokens(): number | undefined {
    return this.body.max_tokens ?? this.body.max_completion_tokens
  }

  get tools(): { name: string; schema: Schema | undefined }[] {
    const functions = (this.body.tools ?? []).map((tool) => tool.function)
    return functions.flatMap((each) => (each?.name ? [{ name: each.name, schema: each.parameters }] : []))
  }

  get forbidsCalls(): boolean {
    return this.body.tool_choice === "none"
  }

  /** False too when the last message is the model's own, as at OpenCode's step limit, where it must stop. */
  get mayCall(): boolean {
    return this.tools.length > 0 && !this.forbidsCalls && this.body.messages.at(-1)?.role !== "assistant"
  }

  /** The user's latest message. */
  get prompt(): string {
    return textOf(this.body.messages.findLast(({ role }) => role === "user") ?? {})
  }

  /** What users and tools have said. */
  get seen(): string[] {
    return this.body.messages.filter(({ role }) => role === "tool" || role === "user").map(textOf)
  }

  /** All but the system prompt, as one text. */
  get transcript(): string {
    const line = (message: Message) =>
      `[${message.role}] ${textOf(message)}${message.tool_calls ? JSON.stringify(message.tool_calls) : ""}`
    const conversation = this.body.messages.filter(({ role }) => role !== "system")
    return conversation.map(line).join("\n\n")
  }

  withTranscript(content: string): ModelRequest {
    return this.with({ messages: [...this.system, { role: "user", content }] })
  }

  /** Adds what the model said and an answer to it, so that roles still alternate and the beginning stays cached. */
  withExchange(said: string, answer: string): ModelRequest {
    const { messages } = this.body
    const turn = messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1)
    const last = messages.at(-1)
    // After a new user message, templates drop the turn's reasoning, and the server has to read all of the turn again.
    const keepsReasoning = last?.role === "tool" && turn.some((each) => each.reasoning_content || each.reasoning)
    // A small model takes a request that was answered with nothing as settled, and asks for the next one.
    const isUnanswered = last?.role === "user" && !said
    if (last && (keepsReasoning || isUnanswered)) {
      const text = `\n\n<system-reminder>\n${said && `You replied: ${said}\n`}${answer}\n</system-reminder>`
      const content = Array.isArray(last.content)
        ? [...last.content, { type: "text", text }]
        : (last.content ?? "") + text
      return this.with({ messages: [...messages.slice(0, -1), { ...last, content }] })
    }
    // Some templates reject an assistant message with nothing in it.
    const added = [
      { role: "assistant", content: said || "..." },
      { role: "user", content: answer },
    ]
    return this.with({ messages: [...messages, ...added] })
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

  private get system(): Message[] {
    return this.body.messages.filter(({ role }) => role === "system")
  }

  private with(fields: Partial<ChatRequest>): ModelRequest {
    return new ModelRequest({ ...this.body, ...fields })
  }
}

function textOf({ content }: Message): string {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n")
}
