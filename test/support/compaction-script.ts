import { Database } from "bun:sqlite"
import { expect } from "bun:test"
import path from "node:path"
import type { Sandbox } from "../../scripts/sandbox/sandbox"
import { textOf, type ChatRequest, type ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { playIn, sharedSandboxFor, type Play, type Target } from "./builds"

type Step = ScriptedReply | ((request: ChatRequest) => ScriptedReply)

/** 2.x rejects a summary that has none of the headings in its template. */
const SUMMARY = { text: "## Objective\n- Look at the files." }
const MAX_REQUESTS = 60

export const LM_STUDIO_OVERFLOW = "Cannot truncate prompt with n_keep (35128) >= n_ctx (32768)"
/** vLLM's count of the prompt ends at the first token that does not fit. */
export const vllmOverflow = (window: number, output: number) =>
  `This model's maximum context length is ${window} tokens. However, you requested ${output} output tokens ` +
  `and your prompt contains at least ${window - output + 1} input tokens, for a total of at least ${window + 1} tokens.`
export const tokensIn = (request: ChatRequest) => Math.ceil(JSON.stringify(request).length / 4)

export function isCompaction({ messages, tools }: ChatRequest) {
  return !tools?.length || /structured summary|consolidated summary/.test(textOf(messages.at(-1)!))
}

export function maxTokens(request: ChatRequest) {
  return request.max_tokens ?? request.max_completion_tokens ?? 0
}

let calls = 0

/** A harmless call, in a reply that brings the context to exactly `total` tokens. */
export function at(total: number | null): ScriptedReply {
  const usage = total === null ? { promptTokens: null } : { promptTokens: total - 20, completionTokens: 20 }
  return { calls: [{ name: "glob", args: { pattern: `*.none${calls++}` } }], ...usage }
}

export function emptyAt(total: number): ScriptedReply {
  return { ...at(total), calls: [{ name: "read", args: {} }] }
}

export function refusal(message: string, status = 400): ScriptedReply {
  return { error: { status, body: { error: { message } } } }
}

/** Plays `steps` in order, then `rest`. A loop ends in an error rather than at the timeout. */
export function stepsThen(steps: Step[], rest: Step = { text: "done" }, summary: Step = SUMMARY) {
  const remaining = [...steps]
  let requests = 0
  return (request: ChatRequest): ScriptedReply => {
    if (++requests > MAX_REQUESTS) return refusal("the script is looping")
    const step = isCompaction(request) ? summary : (remaining.shift() ?? rest)
    return typeof step === "function" ? step(request) : step
  }
}

/** A dot for each step and a C for each compaction. */
export function timelineOf(requests: ChatRequest[]) {
  return requests.map((request) => (isCompaction(request) ? "C" : ".")).join("")
}

/** The rows of the messages in a 2.x project's sessions, including those that wait in an inbox. */
export function storedMessagesOf(box: Sandbox): string[] {
  using database = new Database(path.join(box.dataDirectory, "opencode.db"))
  // The server is still running, and may hold the lock.
  database.run("pragma busy_timeout = 10000")
  const ofProject = "session_id in (select id from session_v2 where directory = ?)"
  return ["session_message", "session_inbox"]
    .flatMap((table) => database.query(`select * from ${table} where ${ofProject}`).values(box.project))
    .map((row) => row.join())
}

/** The notices that the user got. 1.x prints them, and 2.x puts them in the session. */
function noticesOf(box: Sandbox, stderr: string): string[] {
  if (box.build.major === 1) return stderr.match(/(?<=^toolmend: ).*/gm) ?? []
  return storedMessagesOf(box).flatMap((row) => /(?<=\[toolmend\] )(?!summary")[^"]*/.exec(row)?.[0] ?? [])
}

/** Plays a turn, expects that none of toolmend's own code failed, and adds its timeline and notices. */
export async function playContext(target: Target, settings: Play, existing?: Sandbox) {
  const box = existing ?? sharedSandboxFor(target)
  try {
    const run = await playIn(box, target, settings)
    expect(run.log).not.toMatch(/ error where=/)
    return { ...run, timeline: timelineOf(run.requests), notices: noticesOf(box, run.stderr) }
  } finally {
    if (!existing) box.remove()
  }
}
