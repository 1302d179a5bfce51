import { isRecord } from "../../runtime/json-schema"
import { attempt } from "../../runtime/disk"
import type { Message } from "../../pipeline/wire/chat"

export interface PastCall {
  id: string
  name: string
  args: Record<string, unknown>
  result: string
}

/** One of the model's replies in the current turn. `messages` is that reply and all that follows it up to the next. */
export interface Step {
  calls: PastCall[]
  messages: Message[]
}

export interface Prompt {
  /** What the user typed. */
  words: string
  /** The files that OpenCode has pasted into the message. */
  attachments: { path: string; text: string }[]
  /** Images and the like. */
  media: object[]
}

/** A request's messages, taken apart. */
export interface History {
  system: string
  earlier: Message[]
  prompt: Prompt
  /** What OpenCode has added between the prompt and the first reply. */
  notes: Message[]
  steps: Step[]
}

/** OpenCode sends these in the user's name, in the middle of a turn. */
const NOT_A_PROMPT = /^(?:<system-|Instructions from: |Attached \S+ from tool result)/
/** An attached file on 1.x, and on 2.x. */
const ATTACHMENT =
  /^Called the Read tool with the following input: .*\n<path>(.*)<\/path>\n<type>file<\/type>\n[^]*?\n<\/content>|^<file name="(.*?)".*>\n[^]*?\n<\/file>/gm

export function readHistory(all: readonly Message[]): History {
  const messages = all.filter(({ role }) => role !== "system")
  const at = messages.findLastIndex((message) => message.role === "user" && !NOT_A_PROMPT.test(textOf(message)))
  const notes: Message[] = []
  const replies: Message[][] = []
  for (const message of messages.slice(at + 1)) {
    if (message.role === "assistant") replies.push([])
    ;(replies.at(-1) ?? notes).push(message)
  }
  return {
    system: all.flatMap((message) => (message.role === "system" ? textOf(message) : [])).join("\n\n"),
    earlier: messages.slice(0, Math.max(at, 0)),
    prompt: promptOf(messages[at] ?? {}),
    notes,
    steps: replies.map(stepOf),
  }
}

export function promptOf(message: Message): Prompt {
  const text = textOf(message)
  const attachments = [...text.matchAll(ATTACHMENT)].map(([text, v1, v2]) => ({ path: v1 ?? v2 ?? "", text }))
  const media = Array.isArray(message.content) ? message.content.filter((part) => part.text === undefined) : []
  return { words: text.replace(ATTACHMENT, "").trim(), attachments, media }
}

function stepOf(messages: Message[]): Step {
  const calls = (messages[0]?.tool_calls ?? []).map(({ id, function: call }) => {
    const args: unknown = attempt(() => JSON.parse(String(call?.arguments)))
    const result = textOf(messages.find((each) => each.tool_call_id === id) ?? {})
    return { id: String(id), name: String(call?.name), args: isRecord(args) ? args : {}, result: unwrapped(result) }
  })
  return { calls, messages }
}

/** 2.x shows an error as JSON. */
function unwrapped(result: string): string {
  const parsed: unknown = result.startsWith('{"error":') && attempt(() => JSON.parse(result))
  const message = isRecord(parsed) && isRecord(parsed.error) && parsed.error.message
  return typeof message === "string" ? message : result
}

export function textOf({ content }: Message): string {
  return typeof content === "string" ? content : (content ?? []).flatMap((part) => part.text ?? []).join("\n")
}
