import { once } from "node:events"
import http from "node:http"
import type { AddressInfo } from "node:net"
import { text } from "node:stream/consumers"
import { setTimeout } from "node:timers/promises"
import type { Schema } from "../../plugin/runtime/json-schema"

export interface ChatMessage {
  role: string
  content?: string | { text?: string }[] | null
  tool_calls?: { id: string; function: { name: string; arguments: string } }[]
}

export interface ChatRequest {
  model: string
  messages: ChatMessage[]
  tools?: { function: { name: string; parameters: Schema } }[]
  max_tokens?: number
  max_completion_tokens?: number
}

/** One reply of the model. */
export interface ScriptedReply {
  reasoning?: string
  text?: string
  /** `args` is sent as it is when it is a string, and as JSON otherwise. */
  calls?: { name: string; args: unknown }[]
  /** Deltas sent verbatim after the rest, for faults in the stream itself. */
  deltas?: object[]
  finish?: string
  /** `null` leaves the usage out, as some servers do. */
  promptTokens?: number | null
  completionTokens?: number
  /** Time between two events. */
  pauseMs?: number
  /** Ends the stream before its finish reason: `drop` cuts the connection, `end` closes it, and an object is the last event. */
  breaks?: "drop" | "end" | object
  /** The raw text of the stream, in pieces. It replaces the events that the fields above would make. */
  events?: Iterable<string> | AsyncIterable<string>
  /** An HTTP error in place of a reply. */
  error?: { status: number; body: unknown }
}

export interface Script {
  reply(request: ChatRequest): ScriptedReply | Promise<ScriptedReply>
  /** Characters in each streamed piece. */
  chunk?: number
  /** Handles every request that is not a chat completion. Without it, those get a 404. */
  other?: (request: http.IncomingMessage, response: http.ServerResponse) => void
}

export interface ScriptedModel {
  baseURL: string
  requests: ChatRequest[]
  close(): void
}

/** After this many, every request gets an error, so that a loop ends. */
const MAX_REQUESTS = 1000

/** An OpenAI-compatible server on loopback whose answers come from `script`. */
export async function startScriptedModel(script: Script): Promise<ScriptedModel> {
  const requests: ChatRequest[] = []
  const runaway: ScriptedReply = {
    error: { status: 400, body: { error: { message: "the scripted model ran out of replies" } } },
  }

  async function serve(incoming: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    if (!incoming.url?.endsWith("/chat/completions")) {
      if (script.other) script.other(incoming, response)
      else response.writeHead(404).end()
      return
    }
    const request = JSON.parse(await text(incoming)) as ChatRequest
    const reply = requests.push(request) > MAX_REQUESTS ? runaway : await script.reply(request)
    if (reply.error) {
      response
        .writeHead(reply.error.status, { "content-type": "application/json" })
        .end(JSON.stringify(reply.error.body))
      return
    }
    response.writeHead(200, { "content-type": "text/event-stream" })
    for await (const event of reply.events ?? eventsOf(reply, `call_${requests.length}`, script.chunk)) {
      if (response.destroyed) return
      response.write(event)
      if (reply.pauseMs) await setTimeout(reply.pauseMs)
    }
    // The pause gives the last event time to leave. The socket is destroyed, not the response,
    // because under Bun that would write an HTTP header into the body.
    if (reply.breaks === "drop") await setTimeout(200).then(() => incoming.socket.destroy())
    else response.end()
  }

  const server = http.createServer((incoming, response) => {
    serve(incoming, response).catch((error: unknown) => response.destroy(error as Error))
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  return {
    baseURL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    close() {
      server.close()
      server.closeAllConnections()
    },
  }
}

/** The server-sent events that carry a reply. */
export function eventsOf(reply: ScriptedReply, callPrefix = "call", chunk = Infinity): string[] {
  const deltas: object[] = [
    { role: "assistant" },
    ...pieces(reply.reasoning, chunk).map((piece) => ({ reasoning_content: piece })),
    ...pieces(reply.text, chunk).map((piece) => ({ content: piece })),
    ...(reply.calls ?? []).flatMap(({ name, args }, index) => [
      { tool_calls: [{ index, id: `${callPrefix}_${index}`, type: "function", function: { name, arguments: "" } }] },
      ...pieces(typeof args === "string" ? args : JSON.stringify(args), chunk).map((piece) => ({
        tool_calls: [{ index, function: { arguments: piece } }],
      })),
    ]),
    ...(reply.deltas ?? []),
  ]
  const finish = reply.finish ?? (reply.calls?.length ? "tool_calls" : "stop")
  const bodies: object[] = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
    { choices: [{ index: 0, delta: {}, finish_reason: finish }] },
  ]
  const { promptTokens = 1000, completionTokens = 20 } = reply
  if (promptTokens !== null) {
    const usage = { prompt_tokens: promptTokens, completion_tokens: completionTokens }
    bodies.push({ choices: [], usage: { ...usage, total_tokens: promptTokens + completionTokens } })
  }
  const envelope = { id: "scripted", object: "chat.completion.chunk", created: 0, model: "scripted" }
  const data = bodies.map((body) => JSON.stringify({ ...envelope, ...body }))
  const ending = typeof reply.breaks === "object" ? [JSON.stringify(reply.breaks)] : []
  const sent = reply.breaks ? [...data.slice(0, deltas.length), ...ending] : [...data, "[DONE]"]
  return sent.map((each) => `data: ${each}\n\n`)
}

/** Splits a text into pieces of `size` characters, never inside a surrogate pair. */
export function pieces(whole: string | undefined, size: number): string[] {
  if (!whole) return []
  if (size === Infinity) return [whole]
  const characters = Array.from(whole)
  const count = Math.ceil(characters.length / size)
  return Array.from({ length: count }, (_, index) => characters.slice(index * size, (index + 1) * size).join(""))
}

/** Plays `turns` in order to the requests that offer tools, then says "done". Other requests get a summary. */
export function inOrder(turns: (ScriptedReply | ((request: ChatRequest) => ScriptedReply))[]): Script["reply"] {
  const remaining = [...turns]
  return (request) => {
    if (!request.tools?.length) return { text: "A summary of the work so far." }
    const reply = remaining.shift() ?? { text: "done" }
    return typeof reply === "function" ? reply(request) : reply
  }
}

export function textOf({ content }: ChatMessage): string {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("")
}

/** Every tool result that the model has been shown so far. */
export function toolResults(request: ChatRequest | undefined): string[] {
  return (request?.messages ?? []).filter((message) => message.role === "tool").map(textOf)
}
