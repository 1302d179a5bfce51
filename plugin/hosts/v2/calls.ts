import { offer } from "../../features/calls/tools"
import { useCallStages } from "../call-stages"
import { admitCall, callFailed, callSucceeded, takeInterruption } from "../../features/calls/hooks"
import type { Feature } from "./mount"
import { CallState } from "../../features/calls/state"

export const calls: Feature = async (runtime, { session, tool, location }, pipeline) => {
  if (!runtime.settings.repair) return
  useCallStages(runtime, pipeline)
  pipeline.listeners.onRefusal = (call, message) => callFailed(runtime, call, message)

  await session.hook("context", ({ sessionID, tools }) => {
    const state = pipeline.session(sessionID)
    state.slot(CallState).tools = () =>
      new Map(Object.entries(tools).map(([name, { input }]) => [name, offer(name, () => input)]))
    const stop = takeInterruption(state)
    if (stop === undefined) return
    runtime.notify(stop, { sessionID })
    session.interrupt({ sessionID }).catch((error: unknown) => runtime.failed("abort", error))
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
    const sent = pipeline.session(sessionID).slot(CallState).wasCheckedInStream
      ? undefined
      : await asSent(sessionID, id, call.tool)
    call.input =
      admitCall(runtime, pipeline.call(sessionID, id, call.tool), sent ?? call.input, location.directory) ?? call.input
  })

  await tool.hook("execute.after", (call) => {
    const ran = pipeline.call(call.sessionID, call.id, call.tool)
    runtime.guard("result", () => {
      if (call.status === "error") {
        const warning = callFailed(runtime, ran, call.error.message)
        if (warning) call.error.message += `\n${warning}`
        return
      }
      const { content } = call.result
      const note = callSucceeded(runtime, ran, JSON.stringify(content ?? call.result))
      if (!note || content === undefined) return
      const noted = Array.isArray(content)
        ? [...content, { type: "text", text: note }]
        : `${content as string}\n\n${note}`
      call.result = { ...call.result, content: noted }
    })
  })
}
