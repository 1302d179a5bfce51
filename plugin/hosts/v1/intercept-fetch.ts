/**
 * OpenCode 1.x has no hook for a model's HTTP traffic, so toolmend wraps whichever `fetch` OpenCode is about to call:
 * the provider's own, or else the global one. It never sets a provider's `fetch`, because one in the config would
 * replace a sign-in plugin's. It adds nothing to a request either, and knows one by OpenCode's own session header.
 */
import { Recent } from "../../runtime/recent"
import { splitModelURL } from "../../pipeline/wire/request"

export type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>

/** A request for a chat completion, in one form whichever way it was passed to `fetch`. */
export interface Intercepted {
  url: string
  init: RequestInit & { headers: Record<string, string>; body: string }
  /** The `fetch` that the request was on its way to. */
  next: Fetch
}

/** Answers a request, or gives `undefined` to let it go on untouched. */
type Handler = (request: Intercepted) => Promise<Response> | undefined

interface Shared {
  handlers: Pick<Recent<string, Handler>, "get" | "set" | "delete">
  /** Maps each `fetch` to its wrapper, and each wrapper to itself. */
  wrappers: WeakMap<Fetch, Fetch>
}

/** Which of these OpenCode sends depends on its version and the provider, and a user's config may override some. */
const SESSION_HEADERS = ["x-opencode-session-id", "x-opencode-session", "x-session-id", "x-session-affinity"]
/** A title is requested at the same time as the session's first step. This is its fixed first message, as JSON. */
const TITLE_MESSAGE = `:${JSON.stringify("Generate a title for this conversation:\n")}`
const MAX_OPEN_REQUESTS = 1000

// Projects in one process may load different copies of toolmend, which must not keep wrapping each other's wrapper.
const { handlers, wrappers } = ((globalThis as Record<symbol, Shared | undefined>)[Symbol.for("toolmend.fetch.v1")] ??=
  { handlers: new Recent(MAX_OPEN_REQUESTS), wrappers: new WeakMap() })

/** Has `handler` answer the session's next request of this purpose. Without a handler, that request is left alone. */
export function expectRequest(sessionID: string, isTitle: boolean, handler: Handler | undefined): void {
  if (handler) handlers.set(keyOf(sessionID, isTitle), handler)
  else handlers.delete(keyOf(sessionID, isTitle))
}

/** Call this before each request, since another plugin may have replaced the global `fetch` in the meantime. */
export function interceptGlobalFetch(): void {
  globalThis.fetch = wrapperOf(globalThis.fetch) as typeof fetch
}

/**
 * Wraps the `fetch` that a provider ends up with, whether a plugin sets it in the config or a sign-in plugin's loader
 * returns it. No hook runs between OpenCode's merging of those and its use of the result. But OpenCode serialises the
 * merged options for a cache key just before it reads their `fetch`, and so calls their `toJSON`.
 */
export function interceptProviderFetch(options: Record<string, unknown>): void {
  options.toJSON ??= function (this: Record<string, unknown>) {
    if (typeof this.fetch === "function") this.fetch = wrapperOf(this.fetch as Fetch)
    return this
  }
}

function wrapperOf(next: Fetch): Fetch {
  // A proxy keeps the function's other properties, such as Bun's `fetch.preconnect`.
  const wrapper =
    wrappers.get(next) ??
    new Proxy(next, { apply: (_, __, [input, init]: Parameters<Fetch>) => route(next, input, init) })
  wrappers.set(next, wrapper).set(wrapper, wrapper)
  return wrapper
}

function route(next: Fetch, ...[input, init]: Parameters<Fetch>): Promise<Response> {
  const url = input instanceof Request ? input.url : String(input)
  return splitModelURL(url).isChat ? routeChat(next, url, input, init) : next(input, init)
}

async function routeChat(next: Fetch, url: string, ...[input, init]: Parameters<Fetch>): Promise<Response> {
  const given = input instanceof Request ? input : undefined
  const headers = new Headers(init?.headers ?? given?.headers)
  const sessionIDs = SESSION_HEADERS.flatMap((name) => headers.get(name) ?? [])
  if (!sessionIDs.length) return next(input, init)
  const body = init?.body ?? (await given?.clone().text())
  const text = body instanceof Uint8Array ? new TextDecoder().decode(body) : body
  if (typeof text !== "string") return next(input, init)
  const isTitle = text.includes(TITLE_MESSAGE)
  const key = sessionIDs.map((id) => keyOf(id, isTitle)).find((each) => handlers.get(each))
  // A request may pass several wrappers. The first takes the handler away, so the others let it through.
  const handler = key && handlers.delete(key)
  if (!handler) return next(input, init)

  headers.delete("content-length")
  // Another plugin's `fetch` may expect the headers as the plain object that the SDK passes.
  const plain = {
    method: given?.method,
    signal: given?.signal,
    ...init,
    headers: Object.fromEntries(headers),
    body: text,
  }
  let response: Response | undefined
  try {
    return (response = await (handler({ url, init: plain, next }) ?? next(input, init)))
  } finally {
    // The SDK or a sign-in plugin may send a failed request again, with no hook in between.
    if (!response?.ok && !handlers.get(key)) handlers.set(key, handler)
  }
}

function keyOf(sessionID: string, isTitle: boolean): string {
  return isTitle ? `${sessionID} title` : sessionID
}
