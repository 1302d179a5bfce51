import { liteLlm } from "./litellm"
import { llamaProps } from "./llama-cpp"
import { llamaSwap } from "./llama-swap"
import { lmStudio } from "./lm-studio"
import { ollama } from "./ollama"
import { proxy } from "./proxy"
import type { Get, Reader, Reading, ServerKind } from "./reader"
import { modelList } from "./vllm-sglang"
import type { Connection } from "../pipeline/pipeline"

export interface Endpoint extends Connection {
  /** The model's id as the server knows it. */
  model: string
}

export type Answer =
  | { state: "loaded"; server: ServerKind; window: number }
  /** The server was recognised, but has not loaded the model or does not know its window. */
  | { state: "unloaded"; server: ServerKind }
  /** It answered, with nothing that we can read. */
  | { state: "unknown" }
  /** No connection, no answer in time, or it says that it is not ready. */
  | { state: "down" }

/** In the order in which they are believed. */
export const readers: readonly { servers: ServerKind[]; read: Reader }[] = [
  { servers: ["llama.cpp"], read: llamaProps },
  { servers: ["lmstudio"], read: lmStudio },
  { servers: ["ollama"], read: ollama },
  { servers: ["llama.cpp", "vllm", "sglang"], read: modelList },
  { servers: ["litellm"], read: liteLlm },
  { servers: ["llama-swap"], read: llamaSwap },
  { servers: ["proxy"], read: proxy },
]
const MAX_ANSWER_BYTES = 16 * 1024 * 1024
const NOT_READY = [502, 503, 504]
/** llama-swap loads a model for any request under this path. */
const LOADING_PATH = /\/upstream\/[^/]/

interface Asking {
  timeoutMs?: number
  /** Only this kind's endpoints are asked. */
  server?: ServerKind
  /** A request for the model goes out with the question, and loads it anyway. */
  isInUse?: boolean
}

/**
 * Asks a server which window it has loaded for a model. It never rejects, loads no model, stays under the base URL's
 * own root, and follows no redirect.
 */
export async function askServer(
  endpoint: Endpoint,
  { timeoutMs = 1000, server, isInUse }: Asking = {},
): Promise<Answer> {
  if (!isInUse && LOADING_PATH.test(new URL(endpoint.baseURL).pathname))
    return { state: "unloaded", server: "llama-swap" }
  const finished = new AbortController()
  const timer = setTimeout(() => finished.abort(), timeoutMs)
  let answered = false
  let notReady = false
  const download = async (address: string): Promise<unknown> => {
    try {
      const headers = new Headers(endpoint.headers)
      for (const name of ["content-type", "content-length", "accept"]) headers.delete(name)
      const init: RequestInit = { headers, redirect: "manual", signal: finished.signal }
      const response = await (endpoint.fetch ?? fetch)(address, init)
      answered = true
      notReady ||= NOT_READY.includes(response.status)
      return response.ok ? JSON.parse(await boundedText(response)) : undefined
    } catch {
      return undefined
    }
  }
  const downloads = new Map<string, Promise<unknown>>()
  const get: Get = async (path, options) => {
    const address = addressOf(endpoint.baseURL, path, options)
    if (!downloads.has(address)) downloads.set(address, download(address))
    return downloads.get(address)
  }

  const asked = readers.filter(({ servers }) => !server || servers.includes(server))
  const pending = asked.map(({ read }) => read(get, endpoint.model).catch(() => undefined))
  // The first window to arrive is taken, so that one endpoint that hangs does not hide another's answer.
  // What a model list states waits for the rest: from a server that they recognise, it may be the trained length.
  const withWindow = pending.map(async (each) => {
    const reading = await each
    return reading?.window && reading.server !== "proxy" ? reading : Promise.reject(new Error("no window"))
  })
  const reading: Reading | undefined = await Promise.any(withWindow).catch(async () =>
    (await Promise.all(pending)).find(Boolean),
  )
  clearTimeout(timer)
  finished.abort()
  if (reading?.window) return { state: "loaded", server: reading.server, window: reading.window }
  if (reading) return { state: "unloaded", server: reading.server }
  return { state: answered && !notReady ? "unknown" : "down" }
}

/** Names a server in the store: its base URL with no credentials, query or trailing slash. */
export function serverKey(baseURL: string): string {
  const { origin, pathname } = new URL(baseURL)
  return origin + pathname.replace(/\/+$/, "")
}

function addressOf(baseURL: string, path: string, { api, query = {} }: Parameters<Get>[1] = {}): string {
  const url = new URL(baseURL)
  const base = url.pathname.replace(/\/+$/, "")
  // A proxy's path prefix stays: what lies above it may be another service.
  url.pathname = (api ? base : base.replace(/\/(?:api\/v0|v1)$/, "")) + path
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value)
  return url.href
}

async function boundedText({ body }: Response): Promise<string> {
  let size = 0
  const bound = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      if ((size += chunk.length) > MAX_ANSWER_BYTES) throw new RangeError("the answer is too large")
      controller.enqueue(chunk)
    },
  })
  return new Response(body?.pipeThrough(bound)).text()
}
