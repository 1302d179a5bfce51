import { isRecord } from "../runtime/json-schema"
import { toEvent } from "../stream/events"
import { BYTES_PER_TOKEN } from "./token-estimate"

export interface Usage {
  prompt: number
  completion: number
}

/** None of these may throw. */
export interface ReplyWatcher {
  /** Gets the data of an error event, and may give other data to send in its place. */
  error(data: string): Promise<string | undefined>
  /** OpenCode sees the reply end only after this. `prompt` is 0 if the server gave no usage; what is returned is sent as such. */
  end(usage: Usage): Promise<Usage | undefined>
}

const OF_INTEREST = /"prompt_tokens"|"error"|\[DONE\]|error:/
const EVENT_LINE = /^(data|error): ?(.*)/
const [LF, CR] = [10, 13]

/** Passes a stream of server-sent events on as it arrives, parsing only the lines that may hold usage or an error. */
export function watchReply(watcher: ReplyWatcher): TransformStream<Uint8Array, Uint8Array> {
  type Output = TransformStreamDefaultController<Uint8Array>
  /** The reply so far, kept unparsed in case it has to be measured. */
  let passed: Buffer[] = []
  let unfinishedLine: Buffer[] = []
  let usage: Usage | undefined
  let ended = false

  async function end(output: Output): Promise<void> {
    if (ended) return
    ended = true
    const added = await watcher.end(usage ?? { prompt: 0, completion: replyTokens(Buffer.concat(passed).toString()) })
    passed = []
    if (!added) return
    const { prompt, completion } = added
    const counts = { prompt_tokens: prompt, completion_tokens: completion, total_tokens: prompt + completion }
    output.enqueue(Buffer.from(`\n${toEvent({ choices: [], usage: counts })}`))
  }

  /** Returns a line to send instead, if any. */
  async function inspect(line: string, output: Output): Promise<string | undefined> {
    const [, field, data = ""] = EVENT_LINE.exec(line) ?? []
    if (data.trim() === "[DONE]") return end(output).then(() => undefined)
    const event = parsed(data)
    usage = usageOf(event) ?? usage
    // Older llama.cpp names the field itself `error`.
    if (field !== "error" && !event.error && event.object !== "error") return undefined
    ended = true
    const replacement = await watcher.error(data)
    return replacement && line.replace(EVENT_LINE, () => `data: ${replacement}`)
  }

  async function passInspecting(lines: Buffer, text: string, output: Output): Promise<void> {
    let sent = 0
    for (let found: number; (found = text.slice(sent).search(OF_INTEREST)) >= 0;) {
      const start = Math.max(sent, text.lastIndexOf("\n", sent + found) + 1)
      const stop = text.indexOf("\n", sent + found) + 1 || text.length
      if (start > sent) output.enqueue(lines.subarray(sent, start))
      const replacement = await inspect(lines.toString("utf8", start, stop), output)
      output.enqueue(replacement ? Buffer.from(replacement) : lines.subarray(start, stop))
      sent = stop
    }
    if (sent < lines.length) output.enqueue(lines.subarray(sent))
  }

  return new TransformStream({
    transform(chunk, output) {
      const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength)
      const cut = Math.max(bytes.lastIndexOf(LF), bytes.lastIndexOf(CR)) + 1
      if (!cut) return void unfinishedLine.push(bytes)
      const lines = unfinishedLine.length
        ? Buffer.concat([...unfinishedLine, bytes.subarray(0, cut)])
        : bytes.subarray(0, cut)
      unfinishedLine = cut < bytes.length ? [bytes.subarray(cut)] : []
      if (!ended) passed.push(lines)

      // In latin1 an offset in the text is an offset in the bytes.
      const text = lines.toString("latin1")
      return OF_INTEREST.test(text) ? passInspecting(lines, text, output) : output.enqueue(lines)
    },
    async flush(output) {
      await end(output)
      for (const piece of unfinishedLine) output.enqueue(piece)
    },
  })
}

function parsed(data: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(data)
    return isRecord(value) ? value : {}
  } catch {
    return {}
  }
}

/** Some servers send zeros rather than nothing. */
function usageOf({ usage }: Record<string, unknown>): Usage | undefined {
  if (!isRecord(usage) || typeof usage.prompt_tokens !== "number" || usage.prompt_tokens <= 0) return undefined
  return { prompt: usage.prompt_tokens, completion: Number(usage.completion_tokens) || 0 }
}

function replyTokens(events: string): number {
  const deltas = events.split("\n").flatMap((line) => {
    const { choices } = parsed(EVENT_LINE.exec(line)?.[2] ?? "{}")
    return Array.isArray(choices) ? choices.filter(isRecord).map((choice) => choice.delta) : []
  })
  return Math.ceil(textBytes(deltas) / BYTES_PER_TOKEN)
}

function textBytes(value: unknown): number {
  if (typeof value === "string") return Buffer.byteLength(value)
  if (typeof value !== "object" || value === null) return 0
  return Object.entries(value).reduce((sum, [key, inner]) => sum + (key === "role" ? 0 : textBytes(inner)), 0)
}
