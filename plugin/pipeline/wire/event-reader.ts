import type { CallEvent, Event, Text } from "./events"
import { readEvent } from "./read-event"

/** The unchanging text before and after the one JSON string in which an event carries its new tokens. */
interface Frame {
  before: string
  after: string
  event: Text | CallEvent
}

/** Reads one stream. Most events differ from the previous one only in that string, and then only it is parsed. */
export class EventReader {
  private frame: Frame | undefined

  read(text: string): Event[] {
    const event = this.frame && inFrame(text, this.frame)
    if (event) return [event]
    const events = readEvent(text)
    this.frame = events.length === 1 ? frameOf(text, events[0]) : undefined
    return events
  }
}

function frameOf(text: string, event: Event | undefined): Frame | undefined {
  if (event?.type !== "text" && event?.type !== "reasoning" && event?.type !== "call") return undefined
  const piece = event.type === "call" ? event.pieces.length === 1 && event.pieces[0]?.arguments : event.text
  if (!piece || event.raw !== `${text}\n\n`) return undefined
  // If only one such key has a value, the string that follows it must be the one with the new tokens.
  const keys = text.match(/"(?:content|reasoning|reasoning_content|arguments)": ?"(?!")/g)
  if (keys?.length !== 1) return undefined
  const start = text.indexOf(keys[0]) + keys[0].length - 1
  const spelled = JSON.stringify(piece)
  if (!text.startsWith(spelled, start)) return undefined
  return { before: text.slice(0, start), after: text.slice(start + spelled.length), event }
}

function inFrame(text: string, { before, after, event }: Frame): Event | undefined {
  const end = text.length - after.length
  if (text.slice(0, before.length) !== before || text.slice(end) !== after) return undefined
  const piece = stringIn(text.slice(before.length, end))
  if (!piece) return undefined
  const { chunk } = event
  const raw = `${text}\n\n`
  if (event.type !== "call") return { type: event.type, text: piece, raw, chunk }
  return { type: "call", pieces: event.pieces.map((each) => ({ ...each, arguments: piece })), raw, chunk }
}

function stringIn(json: string): string | undefined {
  try {
    const value: unknown = JSON.parse(json)
    return typeof value === "string" ? value : undefined
  } catch {
    return undefined
  }
}
