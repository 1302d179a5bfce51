/** Cuts a byte stream into server-sent events, keeping each one's text so that it can be passed on as it came. */
export class EventSplitter {
  private readonly decoder = new TextDecoder()
  private unfinished = ""
  private endedInCarriageReturn = false
  private endedInLineFeed = false

  /** The events that these bytes complete, without their closing blank line. */
  push(bytes: Uint8Array): string[] {
    let text = this.decoder.decode(bytes, { stream: true })
    if (text === "") return []
    if (this.endedInCarriageReturn && text.startsWith("\n")) text = text.slice(1)
    this.endedInCarriageReturn = text.endsWith("\r")
    if (text.includes("\r")) text = text.replace(/\r\n?/g, "\n")
    if (text === "") return []

    // Only the new text is searched, so that one huge event costs linear time.
    const events = (this.endedInLineFeed ? `\n${text}` : text).split("\n\n")
    events[0] = this.unfinished + events[0]
    const last = events.pop() ?? ""
    this.endedInLineFeed = last !== "" && text.endsWith("\n")
    this.unfinished = this.endedInLineFeed ? last.slice(0, -1) : last
    return events
  }

  /** A last event that the server did not terminate. */
  end(): string[] {
    const last = this.unfinished + this.decoder.decode()
    return last.trim() === "" ? [] : [last]
  }
}

/** One field of an event, such as `data:`. A comment has none. */
export function fieldOf(event: string, field: string): string | undefined {
  if (event.startsWith(field) && !event.includes("\n")) return event.slice(field.length)
  const lines = event.split("\n").filter((line) => line.startsWith(field))
  return lines.length ? lines.map((line) => line.slice(field.length)).join("\n") : undefined
}

export function toEvent(data: unknown): string {
  return `data: ${JSON.stringify(data)}\n\n`
}
