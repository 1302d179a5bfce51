import { isRecord } from "../../runtime/json-schema"
import type { ChatRequest, Message } from "./chat"

/** The same request, in a shape that stricter servers take. */
export type Reshape = (body: ChatRequest) => ChatRequest

/** llama.cpp's grammar repeats a rule once for each allowed character or item, so large bounds make it too big. */
const BOUNDS = ["minLength", "maxLength", "minItems", "maxItems"]
const SMALL_BOUND = 16
const SCHEMA_MAPS = ["properties", "patternProperties", "$defs", "definitions"]
const SCHEMA_HOLDERS = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not"]

export const withOneSystemMessage: Reshape = (body) => {
  const system = body.messages.filter(({ role }) => role === "system")
  const others = body.messages.filter(({ role }) => role !== "system")
  return system.length ? { ...body, messages: [system.reduce(joined), ...others] } : body
}

export const withoutSystemRole: Reshape = (body) => {
  const messages = body.messages.map((each) => (each.role === "system" ? { ...each, role: "user" } : each))
  return withAlternatingRoles({ ...body, messages })
}

/** At its step limit OpenCode ends the request with an assistant message, which servers take for a prefill. */
export const withoutPrefill: Reshape = (body) => {
  const last = body.messages.at(-1)
  if (last?.role !== "assistant" || last.tool_calls?.length) return body
  return withAlternatingRoles({
    ...body,
    messages: [...body.messages.slice(0, -1), { role: "user", content: last.content }],
  })
}

export const withAlternatingRoles: Reshape = (body) => {
  const messages: Message[] = []
  for (const message of withOneSystemMessage(body).messages) {
    const { role, content, tool_calls: calls } = message
    if (role === "assistant" && !content?.length && !calls?.length) continue
    const previous = messages.at(-1)
    if (previous && previous.role === role && role !== "tool" && !previous.tool_calls?.length) {
      messages.splice(-1, 1, joined(previous, message))
      continue
    }
    if (role === "user" && previous?.role === "tool") messages.push({ role: "assistant", content: "..." })
    if (role === "assistant" && (previous?.role ?? "system") === "system")
      messages.push({ role: "user", content: "..." })
    messages.push(message)
  }
  return { ...body, messages }
}

/** Gives each call a message of its own, followed by its result. */
export const withOneCallPerMessage: Reshape = (body) => {
  const messages: Message[] = []
  const rest = [...body.messages]
  for (let message = rest.shift(); message; message = rest.shift()) {
    const calls = message.tool_calls ?? []
    if (calls.length < 2) {
      messages.push(message)
      continue
    }
    const end = rest.findIndex(({ role }) => role !== "tool")
    const results = rest.splice(0, end < 0 ? rest.length : end)
    for (const [index, call] of calls.entries()) {
      messages.push({ ...(index === 0 ? message : { role: "assistant", content: "" }), tool_calls: [call] })
      const at = results.findIndex((result) => result.tool_call_id === call.id)
      if (at >= 0) messages.push(...results.splice(at, 1))
    }
    messages.push(...results)
  }
  return { ...body, messages }
}

export const withReadableHistory: Reshape = (body) => {
  const messages = body.messages.map((message) => {
    const calls = message.tool_calls?.map((call) =>
      isJsonObject(call.function?.arguments) ? call : { ...call, function: { ...call.function, arguments: "{}" } },
    )
    return calls ? { ...message, tool_calls: calls } : message
  })
  return { ...body, messages }
}

/** Removes the schema keywords that llama.cpp cannot turn into a grammar. */
export const withPlainSchemas: Reshape = (body) => {
  const tools = body.tools?.map((tool) => {
    const schema = tool.function?.parameters
    return schema
      ? { ...tool, function: { ...tool.function, parameters: plain(schema, schema) as typeof schema } }
      : tool
  })
  return { ...body, tools }
}

function plain(node: unknown, root: unknown): unknown {
  if (Array.isArray(node)) return node.map((each) => plain(each, root))
  if (!isRecord(node)) return node
  const entries = Object.entries(node).flatMap(([keyword, value]): [string, unknown][] => {
    if (keyword === "pattern" || keyword === "format") return []
    if (BOUNDS.includes(keyword) && Number(value) > SMALL_BOUND) return []
    if (keyword === "$ref" && !resolves(value, root)) return []
    if (SCHEMA_HOLDERS.includes(keyword)) return [[keyword, plain(value, root)]]
    if (!SCHEMA_MAPS.includes(keyword) || !isRecord(value)) return [[keyword, value]]
    return [[keyword, Object.fromEntries(Object.entries(value).map(([name, each]) => [name, plain(each, root)]))]]
  })
  return Object.fromEntries(entries)
}

function resolves(reference: unknown, root: unknown): boolean {
  if (typeof reference !== "string" || !reference.startsWith("#/")) return false
  const steps = reference.split("/").slice(1)
  return isRecord(steps.reduce((node, step) => (isRecord(node) ? node[step] : undefined), root))
}

function joined(first: Message, second: Message): Message {
  const contents = [first.content, second.content].filter((each) => each?.length)
  const partsOf = (content: Message["content"]) =>
    typeof content === "string" ? [{ type: "text", text: content }] : (content ?? [])
  const content = contents.every((each) => typeof each === "string") ? contents.join("\n\n") : contents.flatMap(partsOf)
  return { ...first, ...second, content }
}

function isJsonObject(text: unknown): boolean {
  try {
    return isRecord(JSON.parse(String(text)))
  } catch {
    return false
  }
}
