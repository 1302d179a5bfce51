import { Recent } from "../../runtime/recent"
import type { Runtime } from "../../runtime/runtime"
import type { Pipeline } from "../../turn/pipeline"
import type { RequestKind } from "../../window/exchange"
import { ModelRequest, splitModelURL } from "../../wire/request"
import type { Context, ModelCall } from "./api"

const MAX_OPEN_REQUESTS = 1000

export function kindOf({ kind }: ModelCall): RequestKind {
  return kind === "primary" ? "step" : kind === "compaction" ? kind : "other"
}

/** Whether a request comes through the pipeline. */
export function isRead({ settings }: Runtime, { model, request }: ModelCall & { request: Request }): boolean {
  return splitModelURL(request.url).isChat && !settings.excludeProviders.includes(model.providerID)
}

/** 2.x sends a request itself, between two hooks. The pipeline starts in the first, and waits for the second. */
export async function routeRequests(runtime: Runtime, host: Context, pipeline: Pipeline): Promise<void> {
  // Keyed by the request's session and kind, because a later hook may replace the request itself.
  const open = new Recent<string, (response: Response) => Promise<Response>>(MAX_OPEN_REQUESTS)
  const keyOf = ({ sessionID, kind }: ModelCall) => `${sessionID} ${kind}`

  async function start(event: ModelCall & { request: Request }): Promise<void> {
    // No hook reports a request that got no response.
    void open.delete(keyOf(event))?.(new Response(null, { status: 503 }))
    const { url, headers } = event.request
    const request = isRead(runtime, event) && ModelRequest.read(await event.request.clone().text())
    if (!request) return
    const endpoint = { baseURL: splitModelURL(url).baseURL ?? url, headers }
    const turn = { session: pipeline.session(event.sessionID), kind: kindOf(event), model: event.model, endpoint }
    const [ready, answered] = [Promise.withResolvers<string>(), Promise.withResolvers<Response>()]
    const reply = pipeline.respond(turn, request, (body) => (ready.resolve(body), answered.promise))
    // A reply of our own is there before anything is sent, but 2.x sends its request all the same.
    const body = await Promise.race([ready.promise, reply.then(() => undefined)])
    if (body !== undefined && body !== request.text) event.request = withBody(event.request, body)
    open.set(keyOf(event), async (response) => {
      if (body === undefined) await response.body?.cancel()
      answered.resolve(response)
      return reply
    })
  }

  async function finish(event: ModelCall & { response: Response }): Promise<void> {
    const resume = open.delete(keyOf(event))
    if (resume) event.response = await resume(event.response)
  }

  await host.session.hook("http.request", runtime.safely("request", start))
  await host.session.hook("http.response", runtime.safely("response", finish))
}

function withBody(request: Request, body: string): Request {
  const headers = new Headers(request.headers)
  headers.delete("content-length")
  return new Request(request, { method: "POST", headers, body })
}
