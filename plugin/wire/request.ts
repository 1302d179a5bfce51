import type { Schema } from "../runtime/json-schema"
import type { ChatRequest, Message } from "./chat"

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

  /** Its size, with each inline image at what it costs. Quotes in a message are escaped, so none can pass for one. */
  get bytes(): number {
    const excess = Array.from(this.text.matchAll(INLINE_MEDIA), ([media]) => Math.max(0, media.length - MEDIA_BYTES))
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
