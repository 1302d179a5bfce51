import type { RequestContext, Stage } from "../../pipeline/pipeline"
import type { Reshape } from "../../pipeline/wire/reshape"
import type { ModelRequest } from "../../pipeline/wire/request"
import type { Runtime } from "../../runtime/runtime"
import { usesShortPrompt } from "./decision"

/** A host's way to shorten a request. Only the host knows which parts of it are OpenCode's own. */
export type Shortener = (context: RequestContext) => Promise<Reshape | undefined>

const BYTES_PER_TOKEN = 4

class PromptState {
  /** The model and the window for which the short prompt is on. */
  shortFor: string | undefined
}

/** Sends the short prompt in place of OpenCode's, where the window or the user calls for it. */
export function shortenPrompt(runtime: Runtime, shortener: Shortener): Stage {
  const logged = new Map<string, boolean>()

  /** Once it is on it stays on, or a request near the threshold could cost the server its cache at every step. */
  function isShort({ session, kind }: RequestContext, request: ModelRequest): boolean {
    const state = session.slot(PromptState)
    const { model = "", window } = session
    const key = `${model} ${window}`
    if (state.shortFor === key) return true
    if (kind !== "step") return runtime.settings.shortPrompt === true

    // A request that is small as a whole need not be measured more closely.
    const fits = (bytes: number) => !usesShortPrompt(runtime.settings, window, bytes / BYTES_PER_TOKEN)
    const short = !fits(request.text.length) && !fits(request.ownBytes)
    state.shortFor = short ? key : undefined
    if (logged.get(model) !== short) runtime.log("prompt", { model, short, window })
    logged.set(model, short)
    return short
  }

  async function shortened(context: RequestContext, request: ModelRequest): Promise<ModelRequest> {
    try {
      const reshape = await shortener(context)
      if (!reshape) return request
      const short = request.reshaped(reshape)
      const { id, model, window } = context.session
      if (runtime.settings.shortPrompt === undefined && short.ownBytes < request.ownBytes) {
        runtime.notify(notice(model, window, request), { sessionID: id, once: `prompt ${model}` })
      }
      return short
    } catch (error) {
      runtime.failed("prompt", error)
      return request
    }
  }

  return (next, context) => async (request, signal, emit) => {
    if (isShort(context, request)) return next(await shortened(context, request), signal, emit)

    // Some servers name their window only in the error that refuses OpenCode's own prompt.
    let hasBegun = false
    const ending = await next(request, signal, (events) => {
      hasBegun ||= events.some((event) => event.type !== "other")
      emit(events)
    })
    const wasRefused = !hasBegun && ending.at(-1)?.type === "failure" && !signal.aborted
    return wasRefused && isShort(context, request) ? next(await shortened(context, request), signal, emit) : ending
  }
}

function notice(model: string | undefined, window = 0, { ownBytes }: ModelRequest): string {
  const count = (tokens: number) => tokens.toLocaleString("en-US")
  const own = Math.round(ownBytes / BYTES_PER_TOKEN / 100) * 100
  return (
    `${model} gets a short prompt, because OpenCode's would take about ${count(own)} of the ${count(window)} tokens ` +
    `in its window. To keep OpenCode's, set toolmend's shortPrompt option to false.`
  )
}
