import { isRecord } from "../../runtime/json-schema"
import { offer, type Tool } from "../../calls/tools"
import { Recent } from "../../runtime/recent"
import type { Runtime } from "../../runtime/runtime"
import { putPathFirst, readRequest } from "../../stream/chat"
import { closingReply } from "../../stream/mend-response"
import { CallDesk } from "../call-desk"
import { fromEffectSchema } from "./effect-schema"
import type { Feature } from "./mount"
import { wrapProviderFetch, type Fetch } from "./provider-fetch"

/** Agents whose requests offer no tools, and can run beside the session's own. */
const SIDE_AGENTS = ["title", "summary", "compaction"]

export const calls: Feature = (runtime, { client }) => {
  if (!runtime.settings.repair) return {}
  const desk = new CallDesk(runtime)
  const tools = new Map<string, Tool>()
  /** By part id: advice for a failure of the tool's own, whose stored message no hook can change. */
  const advice = new Recent<string, string>(500)

  return {
    async config(config) {
      wrapProviderFetch(config, runtime.settings, (next) => mendingFetch(next, desk, runtime))
    },
    async "chat.message"({ sessionID }) {
      desk.startOver(sessionID)
    },
    async "chat.params"({ sessionID, agent, model }) {
      if (SIDE_AGENTS.includes(agent)) return
      const stop = desk.beginRequest(sessionID, `${model.providerID}/${model.id}`)
      if (stop === undefined) return
      runtime.notify(stop, { sessionID })
      client.session.abort({ path: { id: sessionID } }).catch((error: unknown) => runtime.failed("abort", error))
    },
    async "tool.definition"({ toolID }, definition) {
      const { jsonSchema, parameters } = definition as { jsonSchema?: unknown; parameters: unknown }
      tools.set(
        toolID,
        offer(toolID, () => jsonSchema ?? fromEffectSchema(parameters)),
      )
    },
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const repaired = desk.admit(sessionID, callID, tool, args, tools)
      if (!repaired || !isRecord(args)) return
      // OpenCode keeps its own reference, so only a change in place reaches the tool.
      for (const key of Object.keys(args)) delete args[key]
      Object.defineProperties(args, Object.getOwnPropertyDescriptors(repaired))
    },
    async "tool.execute.after"({ tool, sessionID, callID }, result) {
      if (tool === "invalid") {
        // This is how OpenCode answers a call that it could not read.
        const tack = desk.failed(sessionID, callID, "tool", "unreadable")
        if (tack) result.output += `\n${tack}`
        return
      }
      const note = desk.succeeded(sessionID, callID)
      if (note && typeof result.output === "string") result.output += `\n\n${note}`
    },
    async event({ event }) {
      if (event.type === "session.deleted") desk.forget(event.properties.info.id)
      if (event.type !== "message.part.updated") return
      const { part } = event.properties
      if (part.type !== "tool" || part.state.status !== "error" || advice.get(part.id) !== undefined) return
      advice.set(part.id, desk.failed(part.sessionID, part.callID, part.tool, part.state.error) ?? "")
    },
    async "experimental.chat.messages.transform"(_, { messages }) {
      if (advice.size === 0) return
      for (const part of messages.flatMap(({ parts }) => parts)) {
        if (part.type !== "tool" || part.state.status !== "error") continue
        const tack = advice.get(part.id)
        if (tack && !part.state.error.endsWith(tack)) part.state.error += `\n${tack}`
      }
    },
  }
}

function mendingFetch(next: Fetch, desk: CallDesk, runtime: Runtime): Fetch {
  return async (input, init) => {
    const url = input instanceof Request ? input.url : String(input)
    const request = runtime.guard("request", () => readRequest(url, init?.body))
    if (!request) return next(input, init)
    const headers = new Headers(init?.headers)
    const sessionID = headers.get("x-session-id") ?? headers.get("x-opencode-session") ?? ""
    const stop = desk.takeStop(sessionID)
    if (stop !== undefined) return closingReply(stop, request.model)

    const isReordered = runtime.guard("request", () => putPathFirst(request))
    const response = await next(input, isReordered ? { ...init, body: JSON.stringify(request) } : init)
    return runtime.guard("response", () => desk.mend(sessionID, request, response)) ?? response
  }
}
