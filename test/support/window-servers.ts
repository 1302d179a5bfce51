import type { IncomingMessage, ServerResponse } from "node:http"

/** JSON answers by path. A path that is missing, or whose answer is `undefined`, gives 404. */
export type Routes = Record<string, (url: URL) => unknown>

const TRAINED = 262_144

/** What each server says about the model `m`, in the shape that its docs or source give. `window()` is 0 until it loads. */
export const windowServers = {
  "llama.cpp": (window) => ({
    "/props": () => ({ default_generation_settings: { n_ctx: window() }, total_slots: 4 }),
    "/v1/models": () => ({ data: [{ id: "any.gguf", owned_by: "llamacpp", meta: { n_ctx_train: TRAINED } }] }),
  }),
  lmstudio: (window) => ({
    "/api/v1/models": () => ({
      models: [
        {
          key: "other",
          max_context_length: TRAINED,
          loaded_instances: [{ id: "other", config: { context_length: 999 } }],
        },
        {
          key: "m",
          max_context_length: TRAINED,
          loaded_instances: window() ? [{ id: "m", config: { context_length: window() } }] : [],
        },
      ],
    }),
  }),
  ollama: (window) => ({
    "/v1/models": () => ({ data: [{ id: "m:latest", owned_by: "library" }] }),
    "/api/ps": () => ({ models: window() ? [{ name: "m:latest", model: "m:latest", context_length: window() }] : [] }),
  }),
  vllm: (window) => ({
    "/v1/models": () => ({
      data: [
        { id: "base", owned_by: "vllm", max_model_len: window() },
        { id: "m", owned_by: "vllm", parent: "base", max_model_len: null },
      ],
    }),
  }),
  sglang: (window) => ({
    "/v1/models": () => ({ data: [{ id: "org/served", owned_by: "sglang", max_model_len: window() }] }),
  }),
  litellm: (window) => ({
    "/model/info": () => ({
      data: [null, 2 * window(), window()].map((size) => ({ model_name: "m", model_info: { max_input_tokens: size } })),
    }),
  }),
  "llama-swap": (window) => llamaSwap(window).routes,
  proxy: (window) => ({
    "/v1/models": () => ({
      data: [
        { id: "other", context_length: 999 },
        { id: "m", owned_by: "a-gateway", context_length: window() },
      ],
    }),
  }),
} satisfies Record<string, (window: () => number) => Routes>

/** llama-swap loads a model when it is asked for the model's properties. `loads` lists the requests that would do so. */
export function llamaSwap(window: () => number, state = () => (window() ? "ready" : undefined)) {
  const loads: string[] = []
  const props = (url: URL) => {
    if (url.pathname === "/props" && !url.searchParams.has("model")) return undefined
    if (state() !== "ready") loads.push(url.href)
    return { default_generation_settings: { n_ctx: window() } }
  }
  const card = { id: "m", owned_by: "llama-swap", meta: { llamaswap: { aliases: ["nickname"] } } }
  const routes: Routes = {
    "/v1/models": () => ({ data: [{ ...card, status: { value: state() ? "loaded" : "unloaded" } }] }),
    "/running": () => ({ running: state() ? [{ model: "m", state: state() }] : [] }),
    "/props": props,
    "/upstream/m/props": props,
  }
  return { routes, loads }
}

/** A request handler for `routes`, which records what it is asked. */
export function serve(routes: Routes, prefix = "") {
  const asked: { url: string; method?: string; headers: IncomingMessage["headers"] }[] = []
  function other({ url = "", method, headers }: IncomingMessage, response: ServerResponse) {
    asked.push({ url, method, headers })
    const address = new URL(url, "http://127.0.0.1")
    const answer = url.startsWith(prefix) ? routes[address.pathname.slice(prefix.length)]?.(address) : undefined
    if (answer === undefined) response.writeHead(404).end()
    else response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer))
  }
  return { asked, other }
}
