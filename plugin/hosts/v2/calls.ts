import { offer, type Tools } from "../../calls/tools"
import { Recent } from "../../runtime/recent"
import { readRequest } from "../../stream/chat"
import { closingReply } from "../../stream/mend-response"
import { CallDesk } from "../call-desk"
import type { Feature } from "./mount"

export const calls: Feature = async (runtime, { session, tool }) => {
  if (!runtime.settings.repair) return
  const desk = new CallDesk(runtime)
  const offered = new Recent<string, Tools>(500)

  await session.hook("prompt", ({ sessionID }) => desk.startOver(sessionID))

  await session.hook("context", ({ sessionID, model, tools }) => {
    const definitions = Object.entries(tools).map(([name, { input }]) => [name, offer(name, () => input)] as const)
    offered.set(sessionID, new Map(definitions))
    const stop = desk.beginRequest(sessionID, `${model.providerID}/${model.id}`)
    if (stop === undefined) return
    runtime.notify(stop, { sessionID })
    session.interrupt({ sessionID }).catch((error: unknown) => runtime.failed("abort", error))
  })

  await session.hook("http.response", async (event) => {
    const { sessionID, response } = event
    if (event.kind !== "primary" || runtime.settings.excludeProviders.includes(event.model.providerID)) return
    try {
      const request = readRequest(event.request.url, await event.request.clone().text())
      if (!request) return
      const stop = desk.takeStop(sessionID)
      event.response = stop === undefined ? desk.mend(sessionID, request, response) : closingReply(stop, request.model)
      if (stop !== undefined) await response.body?.cancel()
    } catch (error) {
      runtime.failed("response", error)
    }
  })

  /** 2.x has deleted unknown keys by the time that a hook runs, but the session still has the call as it was sent. */
  async function asSent(sessionID: string, callID: string, toolName: string): Promise<unknown> {
    try {
      const messages = await session.context({ sessionID })
      const reply = messages.findLast(({ type }) => type === "assistant")
      return reply?.content?.findLast(({ id, name }) => id === callID && name === toolName)?.state?.input
    } catch (error) {
      runtime.failed("hook", error)
      return undefined
    }
  }

  await tool.hook("execute.before", async (call) => {
    const { sessionID, id } = call
    const sent = desk.isMended(sessionID) ? undefined : await asSent(sessionID, id, call.tool)
    const tools = offered.get(sessionID) ?? new Map()
    call.input = desk.admit(sessionID, id, call.tool, sent ?? call.input, tools) ?? call.input
  })

  await tool.hook("execute.after", (call) => {
    runtime.guard("result", () => {
      if (call.status === "error") {
        const tack = desk.failed(call.sessionID, call.id, call.tool, call.error.message)
        if (tack) call.error.message += `\n${tack}`
        return
      }
      const note = desk.succeeded(call.sessionID, call.id)
      const { content } = call.result
      if (!note || content === undefined) return
      const noted = Array.isArray(content)
        ? [...content, { type: "text", text: note }]
        : `${content as string}\n\n${note}`
      call.result = { ...call.result, content: noted }
    })
  })
}
