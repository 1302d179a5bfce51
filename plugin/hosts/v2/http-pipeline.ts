import { Recent } from "../../runtime/recent"
import type { Runtime } from "../../runtime/runtime"
import type { Pipeline, RequestKind } from "../../pipeline/pipeline"
import type { Send } from "../../pipeline/wire/read-reply"
import { splitModelURL } from "../../pipeline/wire/request"
import { RequestReader } from "../../pipeline/wire/request-reader"
import { usersTimeouts } from "./timeouts"
import type { Context, ModelCall, RequestMessage } from "./api"
import { revealsRedacted } from "./redaction"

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
  const open = new Recent<string, (sent: Request, response: Response) => Promise<Response>>(MAX_OPEN_REQUESTS)
  const requests = new RequestReader()
  // A step's messages, before any plugin's HTTP hook has changed them.
  const drafts = new Recent<string, { messages: RequestMessage[] }>(MAX_OPEN_REQUESTS)
  const keyOf = ({ sessionID, kind }: ModelCall) => `${sessionID} ${kind}`

  async function start(event: ModelCall & { request: Request }): Promise<void> {
    // No hook reports a request that got no response, so one that is still open is ended here.
    void open.delete(keyOf(event))?.(event.request, new Response(null, { status: 503 }))
    const { url, headers } = event.request
    const draft = kindOf(event) === "step" ? drafts.delete(event.sessionID) : undefined
    const request = isRead(runtime, event) && requests.read(event.sessionID, await event.request.clone().text())
    if (!request) return
    const endpoint = { baseURL: splitModelURL(url).baseURL ?? url, headers }
    const timeouts = () => usersTimeouts(host, event.model.providerID).catch(() => undefined)
    const context = {
      session: pipeline.session(event.sessionID),
      kind: kindOf(event),
      model: event.model,
      endpoint,
      timeouts,
    }
    const [ready, answered] = [Promise.withResolvers<string>(), Promise.withResolvers<Response>()]
    let send: Send = (body) => (ready.resolve(body), answered.promise)
    const reply = pipeline.respond(context, request, (body, signal) => send(body, signal))
    const body = await Promise.race([ready.promise, reply.then(() => undefined)])
    // A stage answered without the server. 2.x always sends the request, so it gets one that reaches no server.
    if (body === undefined) event.request = new Request("data:text/event-stream,")
    else if (body !== request.text) event.request = withBody(event.request, body)
    open.set(keyOf(event), (sent, response) => {
      send = async (again, signal) => {
        // No plugin's hooks see a second try, so it is not sent if one of them may have hidden something in the first.
        const isChangedLater = (await sent.clone().text()) !== body
        if (isChangedLater || revealsRedacted(draft?.messages ?? [], request.text, again)) {
          throw new Error("Another plugin changes requests, so toolmend sends none.")
        }
        return sendAgain(sent, again, signal)
      }
      answered.resolve(response)
      return reply
    })
  }

  async function finish(event: ModelCall & { request: Request; response: Response }): Promise<void> {
    const resume = open.delete(keyOf(event))
    if (resume) event.response = await resume(event.request, event.response)
  }

  await host.session.hook("context", (draft) => void drafts.set(draft.sessionID, draft))
  await host.session.hook("http.request", runtime.safely("request", start))
  await host.session.hook("http.response", runtime.safely("response", finish))
}

function sendAgain(sent: Request, body: string, signal: AbortSignal): Promise<Response> {
  // Bun's own timeout would end a long wait for the first token.
  return fetch(withBody(sent, body), { signal, timeout: false } as RequestInit)
}

function withBody(request: Request, body: string): Request {
  const headers = new Headers(request.headers)
  headers.delete("content-length")
  return new Request(request, { method: "POST", headers, body })
}
