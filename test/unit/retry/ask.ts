import { expect } from "bun:test"
import { eventsOf, type ScriptedReply } from "../../../scripts/sandbox/scripted-model"
import { readReply } from "../../support/repair"
import { pipelineWith } from "../../support/pipeline"
import { requestOffering } from "../../support/tools"

export const history = [
  { role: "system", content: "Be brief." },
  { role: "user", content: "Change the answer to 42." },
  { role: "assistant", content: "", tool_calls: [{ id: "r", function: { name: "read", arguments: "{}" } }] },
  { role: "tool", content: "1: 41" },
]

/** Plays `replies` to one of OpenCode's requests, and repeats the last. `prepare` gets the pipeline first. */
export async function ask(replies: ScriptedReply[], settings: any = {}) {
  const { options = {}, prompt, agent, chunk, timeouts, tools, prepare } = settings
  const messages = settings.messages ?? (prompt ? history.with(1, { role: "user", content: prompt }) : history)
  const setup = pipelineWith(options)
  const { runtime, pipeline, logged, session, failures } = setup
  const notices: string[] = []
  runtime.notify = (message) => void notices.push(message)
  prepare?.(setup)
  const respond = pipeline.respond.bind(pipeline)
  pipeline.respond = (context, ...rest) => {
    session.agent = agent
    return respond({ ...context, timeouts: async () => timeouts }, ...rest)
  }

  const sent: any[] = []
  const send = async (body: string, signal: AbortSignal) => {
    const reply: any = replies[sent.push(JSON.parse(body)) - 1] ?? replies.at(-1)!
    if (reply.send) return reply.send(signal)
    return reply.error
      ? Response.json(reply.error.body, reply.error)
      : new Response(eventsOf(reply, "call", chunk).join(""))
  }
  const response = await setup.respond({ ...requestOffering(tools), messages }, send)
  const reply = readReply(await response.text())
  expect(failures).toEqual([])
  const kinds = logged.filter(({ event }) => event === "retry").map(({ kind }) => kind)
  const error = reply.chunks.find((each) => each.error)?.error.message
  return { ...reply, status: response.status, error, sent, kinds, logged, notices, session }
}
