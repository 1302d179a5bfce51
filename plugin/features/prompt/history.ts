/**
 * 1.x writes today's date into the system prompt, and adds its reminders about plan mode to the latest message only.
 * Either changes text that the server has cached. Here each becomes a note that stays on the message it belongs to.
 * The notes follow from the stored messages alone, so a resumed session gets the same ones.
 */
import type { ChatRequest, Message } from "../../pipeline/wire/chat"
import { dateNote, PLAN_ENDED_NOTE, planNote } from "./wording"

export interface UserMessage {
  /** Its first text, by which it is found in a request. */
  text: string | undefined
  agent: string
  /** When it was sent, as `toDateString` gives it. */
  day: string
}

export interface Subagent {
  name: string
  description: string
}

export interface History {
  messages: UserMessage[]
  /** OpenCode's reminder on the latest message, if it has one that will be gone at the next. */
  reminder: string | undefined
  /** The subagents that the build agent is offered and the plan agent is not. */
  withheld: Subagent[]
}

type Part = { type?: string; text?: string }

export function withLastingNotes(body: ChatRequest, history: History): ChatRequest {
  const found = locate(body.messages, history.messages)
  const notesModes = replacesReminders(history, [...found.values()])
  const latest = history.messages.at(-1)
  let previous = { agent: "", day: history.messages[0]?.day }

  const messages = body.messages.map((message) => {
    const stored = found.get(message)
    if (!stored) return message
    const notes = stored.day === previous.day ? [] : [dateNote(stored.day)]
    if (notesModes && stored.agent === "plan") notes.push(planNote(history.withheld.map(({ name }) => name)))
    else if (notesModes && previous.agent === "plan") notes.push(PLAN_ENDED_NOTE)
    previous = stored
    return withNotes(message, notes, notesModes && stored === latest ? history.reminder : undefined)
  })
  const noted = { ...body, messages }
  return notesModes && latest?.agent === "plan" ? withSubagents(noted, history.withheld) : noted
}

/** Pairs a request's messages with the stored ones, in order. OpenCode adds user messages of its own in between. */
function locate(sent: Message[], stored: UserMessage[]): Map<Message, UserMessage> {
  const found = new Map<Message, UserMessage>()
  let rest = sent.filter(({ role }) => role === "user")
  for (const message of stored.filter(({ text }) => text)) {
    const match = rest.find((each) => partsOf(each).find((part) => part.text)?.text === message.text)
    if (!match) continue
    found.set(match, message)
    rest = rest.slice(rest.indexOf(match) + 1)
  }
  return found
}

/** OpenCode's reminders stay unless the notes can say all that they say. */
function replacesReminders({ messages, reminder }: History, found: UserMessage[]): boolean {
  const latest = messages.at(-1)
  if (!latest || latest !== found.at(-1) || !found.some(({ agent }) => agent === "plan")) return false
  // Other agents get no reminder. Where these two have none, OpenCode stores its own, and those last.
  return reminder !== undefined || (latest.agent !== "plan" && latest.agent !== "build")
}

function withNotes(message: Message, notes: string[], reminder: string | undefined): Message {
  if (!notes.length && reminder === undefined) return message
  const parts = [...partsOf(message)]
  const index = parts.findLastIndex(({ text }) => reminder !== undefined && text === reminder)
  if (index >= 0) parts.splice(index, 1)
  if (notes.length) parts.push({ type: "text", text: `\n<system-reminder>\n${notes.join("\n")}\n</system-reminder>` })
  // A lone text is sent as a string, as OpenCode will send it once its reminder is gone.
  return { ...message, content: parts.length === 1 ? parts[0]?.text : parts }
}

function partsOf({ content }: Message): Part[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? [])
}

/** Keeps the list of subagents as the build agent has it. The note on plan mode names those that cannot be used. */
function withSubagents(body: ChatRequest, subagents: Subagent[]): ChatRequest {
  const tools = body.tools?.map((tool) => {
    const { name, description } = tool.function ?? {}
    if (name !== "task" || !description) return tool
    return { ...tool, function: { ...tool.function, description: subagents.reduce(withSubagent, description) } }
  })
  return { ...body, tools }
}

/** The list is in the order of the names. */
function withSubagent(list: string, { name, description }: Subagent): string {
  const entries = [...list.matchAll(/\n- (\S+): /g)]
  if (entries.some((entry) => entry[1] === name)) return list
  const index = entries.find((entry) => name.localeCompare(entry[1] ?? "") < 0)?.index ?? list.length
  return `${list.slice(0, index)}\n- ${name}: ${description}${list.slice(index)}`
}
