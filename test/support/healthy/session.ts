import fc from "fast-check"
import type { Build } from "../../../scripts/sandbox/sandbox"
import { eventsOf, type ScriptedReply } from "../../../scripts/sandbox/scripted-model"
import { inDialect } from "../dialect"
import { answer, prose } from "./answers"
import { streamOf, STREAM_FORMATS, type Reply } from "./stream-formats"
import { anyStep, type Call } from "./steps"

const JSON_STYLES = [
  (args: object) => JSON.stringify(args),
  (args: object) => ` ${JSON.stringify(args, null, 2)}`,
  (args: object) => JSON.stringify(Object.fromEntries(Object.entries(args).reverse())),
  (args: object) =>
    JSON.stringify(args).replace(/[^ -~]/g, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`),
]
/** More tokens than any request allows. A server may report that if its limit does not cover reasoning. */
const OVER_THE_LIMIT = 33_000

/**
 * The call ids are fixed here. The scripted model's own would hold the number of requests so far, which varies on 2.x
 * with the time that the MCP server takes to start.
 */
const dropped = (turn: ScriptedReply): ScriptedReply => ({
  events: eventsOf({ ...turn, breaks: "drop" }, "dropped"),
  breaks: "drop",
})
const DROPPED = [dropped({ text: "Let me wri" }), dropped({ calls: [{ name: "write", args: '{"content": "hal' }] })]

const replyStyle = fc.record({
  reasoning: fc.constantFrom(undefined, "I could call <tool_call>read</tool_call> here, or not."),
  lead: fc.oneof(fc.constantFrom(undefined, "\n\n", "Now I'll make the change:"), prose(10)),
  style: fc.constantFrom(...JSON_STYLES),
  size: fc.constantFrom(3, 40, Infinity),
  completionTokens: fc.constantFrom(20, 20, OVER_THE_LIMIT),
})
const task = fc.record({
  steps: fc.array(anyStep, { minLength: 1, maxLength: 4 }),
  replyStyles: fc.array(replyStyle, { minLength: 5, maxLength: 5 }),
  answer,
})

/**
 * A session in which the model makes no mistake, and only two connections drop. A few subagents run in each server's
 * stream format, so that one session holds many final answers.
 */
export function healthySession(seed: number, build: Build, tasksForEach: number): ScriptedReply[] {
  const servers = Object.entries(STREAM_FORMATS)
  const tasks = fc.sample(task, { seed, numRuns: servers.length * tasksForEach, unbiased: true })
  const delegate: Call =
    build.major === 1
      ? { name: "task", args: { description: "Work", prompt: "Do the work", subagent_type: "general" } }
      : { name: "subagent", args: { description: "Work", prompt: "Do the work", agent: "general" } }

  const turns = tasks.flatMap(({ steps, replyStyles, answer }, number) => {
    const [, format] = servers[number % servers.length]
    const replies = [[delegate], ...steps.flatMap((step, at) => step(`t${number}s${at}`)), []]
    return replies.map((calls, at): ScriptedReply => {
      const { reasoning, lead, style, size, completionTokens } = replyStyles[at % replyStyles.length]
      const sent = inDialect(build, calls).map(({ name, args }, index) => ({
        id: `call_${number}_${at}_${index}`,
        name,
        arguments: style(args),
      }))
      const reply: Reply = calls.length
        ? { reasoning, text: lead, calls: sent, finish: "tool_calls", completionTokens }
        : { reasoning, text: answer, finish: "stop", completionTokens }
      const isLong = JSON.stringify(reply).length > 2000
      return { events: streamOf(reply, format, isLong ? Math.max(size, 40) : size) }
    })
  })

  const positions = fc.sample(fc.nat(turns.length - 1), { seed, numRuns: DROPPED.length, unbiased: true })
  positions.forEach((at, index) => turns.splice(at, 0, DROPPED[index]))
  return [...turns, { text: "All done." }]
}
