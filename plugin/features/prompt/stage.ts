import type { RequestContext, Stage } from "../../pipeline/pipeline"
import type { ModelRequest } from "../../pipeline/wire/request"
import type { Reshape } from "../../pipeline/wire/reshape"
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
  function isShort(context: RequestContext, request: ModelRequest): boolean {
    const { session, kind } = context
    const [state, model, window] = [session.slot(PromptState), nameOf(context), session.window]
    const key = `${model} ${window}`
    if (state.shortFor === key) return true

    // The prompt takes time to measure, and cannot be too large if the whole request is not.
    const isTooLarge = (bytes: number) => usesShortPrompt(runtime.settings, window, bytes / BYTES_PER_TOKEN)
    const short = isTooLarge(request.text.length) && isTooLarge(request.ownBytes)
    // A title or a summary may be written by another model, and says nothing about the session's steps.
    if (kind !== "step") return short
    state.shortFor = short ? key : undefined
    if (logged.get(model) !== short) runtime.log("prompt", { short, window, model })
    logged.set(model, short)
    return short
  }

  async function shortened(context: RequestContext, request: ModelRequest): Promise<ModelRequest> {
    try {
      const reshape = await shortener(context)
      const short = reshape ? request.reshaped(reshape) : request
      if (runtime.settings.shortPrompt === undefined && short.ownBytes < request.ownBytes) {
        runtime.notify(notice(context, request), { sessionID: context.session.id, once: `prompt ${nameOf(context)}` })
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

function nameOf({ model }: RequestContext): string {
  return `${model.providerID}/${model.id}`
}

function notice(context: RequestContext, { ownBytes }: ModelRequest): string {
  const own = (Math.round(ownBytes / BYTES_PER_TOKEN / 100) * 100).toLocaleString("en-US")
  const window = context.session.window?.toLocaleString("en-US")
  return (
    `${nameOf(context)} gets a short prompt, because OpenCode's would take about ${own} of the ${window} tokens ` +
    `in its window. To keep OpenCode's, set toolmend's shortPrompt option to false.`
  )
}
