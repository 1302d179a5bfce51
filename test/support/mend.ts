import type { ChatRequest } from "../../plugin/stream/chat"
import { mendResponse } from "../../plugin/stream/mend-response"
import type { ReplySettings } from "../../plugin/stream/reply"
import type { Settled } from "../../plugin/stream/settle"
import { eventsOf, type Turn } from "../../scripts/sandbox/scripted-model"
import { requestOffering } from "./tools"

export interface Setup extends Partial<ReplySettings> {
  request?: ChatRequest
}

/** Starts mending a body, and collects what the mender reports. */
export function startMending(body: BodyInit, { request = requestOffering(), ...settings }: Setup = {}) {
  const reports = { settled: [] as Settled[], withheld: [] as string[], failures: [] as unknown[] }
  const response = mendResponse(
    new Response(body, { headers: { "content-type": "text/event-stream" } }),
    request,
    { textCalls: true, bareJsonCalls: "read-only", ...settings },
    {
      settled: (call) => reports.settled.push(call),
      withheld: (tool) => reports.withheld.push(tool),
      failed: (error) => reports.failures.push(error),
    },
  )
  return { response, reports }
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

export async function mendPieces(pieces: (string | Uint8Array)[], setup?: Setup) {
  const { response, reports } = startMending(streamOf(pieces), setup)
  const reply = readReply(await response.text())
  const refusals = reports.settled.flatMap(({ verdict }) => (verdict.outcome === "refused" ? [verdict.message] : []))
  const refusedIds = reports.settled.flatMap((call) =>
    call.verdict.outcome === "refused" ? [call.outgoing[0].id] : [],
  )
  const runs = reply.calls
    .filter(({ id }) => !refusedIds.includes(id))
    .map((call) => ({ tool: call.name, args: JSON.parse(call.arguments || "{}") }))
  return { ...reply, ...reports, refusals, runs }
}

export function mendTurn(turn: Turn, setup: Setup & { chunk?: number } = {}) {
  return mendPieces(eventsOf(turn, "call", setup.chunk), setup)
}
