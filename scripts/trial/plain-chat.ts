/**
 * The model with no OpenCode around it, as a measure of what it can do. It shares no code with the small agent, which
 * is compared with it, and checks nothing: it saves what a user would paste.
 */
import { once } from "node:events"
import http from "node:http"
import { text } from "node:stream/consumers"
import { isProjectPath } from "./task-file"
import type { Files } from "./tasks"

interface Question {
  prompt: string
  files: Files
}

export interface ChatSettings {
  baseURL: string
  model: string
  apiKey: string | undefined
  timeoutMs: number
}

export interface ChatOutcome {
  /** The files that the reply gives. */
  files: Files
  stoppedBy?: "time" | "error"
  complaint: string
}

const BLOCK = /^(`{3,})[^`\n]*\n([^]*?)^\1[ \t]*$/gm
const FILE_NAME = /[\w./-]*\w\.[a-z]\w*/gi

export async function askInChat(question: Question, settings: ChatSettings): Promise<ChatOutcome> {
  const { baseURL, model, apiKey, timeoutMs } = settings
  const signal = AbortSignal.timeout(timeoutMs)
  const headers = { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) }
  const messages = [{ role: "user", content: chatPrompt(question) }]
  let body = ""
  try {
    // Not fetch, which gives up on a reply that takes five minutes to begin.
    const request = http.request(`${baseURL}/chat/completions`, { method: "POST", headers, signal })
    request.end(JSON.stringify({ model, messages, stream: true }))
    const [response] = (await once(request, "response")) as [http.IncomingMessage]
    body = await text(response)
    if (response.statusCode !== 200) return { files: {}, stoppedBy: "error", complaint: body }
    return { files: filesIn(replyIn(body), question), complaint: "" }
  } catch (error) {
    return { files: {}, stoppedBy: signal.aborted ? "time" : "error", complaint: (error as Error).message }
  }
}

function chatPrompt({ prompt, files }: Question): string {
  const shown = Object.entries(files).map(([name, content]) => {
    const fence = content.includes("```") ? "````" : "```"
    return `${name}\n${fence}\n${content.replace(/\n$/, "")}\n${fence}`
  })
  const form =
    shown.length === 1
      ? "Reply with the whole new file in one code block."
      : "For each file that you change or create, reply with its name and then the whole file in one code block."
  return [...shown, prompt, form].join("\n\n")
}

function replyIn(stream: string): string {
  const chunks = stream.match(/(?<=^data: ?)\{.*/gm) ?? []
  type Chunk = { choices?: { delta?: { content?: string | null } }[] }
  const reply = chunks.map((chunk) => (JSON.parse(chunk) as Chunk).choices?.[0]?.delta?.content ?? "").join("")
  return reply.replace(/^[^]*<\/think>/, "")
}

/** A block is for the file that the line above it names, or else for the task's only file. The first for a file wins. */
export function filesIn(reply: string, { prompt, files }: Question): Files {
  const [given, named] = [Object.keys(files), prompt.match(FILE_NAME)?.filter(isProjectPath) ?? []]
  const longestFirst = [...given, ...named].toSorted((a, b) => b.length - a.length)
  const candidates = given.length > 0 ? given : named
  const found: Files = {}
  for (const { 2: content = "", index } of reply.matchAll(BLOCK)) {
    const above = reply.slice(0, index).trimEnd().split("\n").at(-1) ?? ""
    const name = longestFirst.find((each) => above.includes(each)) ?? (candidates.length === 1 && candidates[0])
    if (name) found[name] ??= content
  }
  return found
}
