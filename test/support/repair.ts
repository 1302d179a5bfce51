import type { ChatRequest } from "../../plugin/pipeline/wire/chat"
import { eventsOf, type ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { pipelineWith } from "./pipeline"
import { requestOffering } from "./tools"
import { CallState } from "../../plugin/features/calls/state"

export interface Setup {
  request?: ChatRequest
  textCalls?: boolean
  bareJsonCalls?: string
}

/** Sends one body through the pipeline, and collects what it reports. */
export async function startRepairing(body: BodyInit, { request = requestOffering(), ...options }: Setup = {}) {
  const { respond, ...reports } = pipelineWith({ askAgain: false, ...options })
  return { response: await respond(request, async () => new Response(body)), ...reports }
}

export function streamOf(pieces: (string | Uint8Array)[]) {
  return new ReadableStream({
    start(controller) {
      for (const piece of pieces) controller.enqueue(typeof piece === "string" ? Buffer.from(piece) : piece)
      controller.close()
    },
  })
}

/** Reads a stream the way a client does. */
export function readReply(raw: string) {
  const data = raw.split("\n").filter((line) => line.startsWith("data: {") && line.endsWith("}"))
  const chunks = data.map((line) => JSON.parse(line.slice(6)))
  const reply = {
    text: "",
    reasoning: "",
    finish: undefined,
    calls: [] as { id: string; name: string; arguments: string }[],
  }
  for (const choice of chunks.flatMap((chunk) => chunk.choices ?? [])) {
    reply.text += choice.delta?.content ?? ""
    reply.reasoning += choice.delta?.reasoning_content ?? choice.delta?.reasoning ?? ""
    reply.finish = choice.finish_reason ?? reply.finish
    for (const { index, id, function: parts } of choice.delta?.tool_calls ?? []) {
      reply.calls[index] ??= { id, name: parts.name, arguments: "" }
      reply.calls[index].arguments += parts.arguments
    }
  }
  return { ...reply, chunks, raw }
}

export async function repairPieces(pieces: (string | Uint8Array)[], setup?: Setup) {
  const { response, session, failures, logged } = await startRepairing(streamOf(pieces), setup)
  const reply = readReply(await response.text())
  const refusals = [...session.slot(CallState).refusals.values()]
  const withheld = logged.filter(({ event }) => event === "withheld").map(({ tool }) => tool)
  const runs = reply.calls
    .filter(({ id }) => !session.slot(CallState).refusals.has(id))
    .map((call) => ({ tool: call.name, args: JSON.parse(call.arguments || "{}") }))
  return { ...reply, failures, withheld, refusals, runs }
}

export function repairTurn(turn: ScriptedReply, setup: Setup & { chunk?: number } = {}) {
  return repairPieces(eventsOf(turn, "call", setup.chunk), setup)
}
