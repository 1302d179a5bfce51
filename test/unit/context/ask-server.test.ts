import { afterEach, expect, test } from "bun:test"
import { askServer, serverKey, type Answer } from "../../../plugin/servers/ask-server"
import { SERVERS } from "../../../plugin/servers/all"
import { isHosted } from "../../../plugin/servers/hosted-providers"
import { ServerProbe } from "../../../plugin/features/context/server-probe"
import { startScriptedModel, type Script, type ScriptedModel } from "../../../scripts/sandbox/scripted-model"
import { llamaSwap, serve, windowServers, type Routes } from "../../support/window-servers"

const patient = { timeoutMs: 60_000 }
const started: ScriptedModel[] = []
afterEach(() => started.splice(0).forEach((server) => server.close()))

async function endpointOf(other: Script["other"]) {
  started.push(await startScriptedModel({ other, reply: () => ({}) }))
  return { baseURL: started.at(-1)!.baseURL, model: "m" }
}
const ask = async (routes: Routes) => askServer(await endpointOf(serve(routes).other), patient)

test.each(SERVERS.map(({ kind }) => kind))("%s gives its loaded window", async (server) => {
  expect(await ask(windowServers[server](() => 32_768))).toEqual({ state: "loaded", server, window: 32_768 } as Answer)
})

test.each(["lmstudio", "ollama", "litellm", "llama-swap"] as const)(
  "%s with nothing loaded gives no window",
  async (server) => {
    expect(await ask(windowServers[server](() => 0))).toEqual({ state: "unloaded", server })
  },
)

test("an older LM Studio, which answers unknown paths with 200", async () => {
  const data = [{ id: "m", state: "loaded", max_context_length: 131_072, loaded_context_length: 8192 }]
  const routes = { "/api/v1/models": () => ({ error: "Unexpected endpoint" }), "/api/v0/models": () => ({ data }) }
  expect(await ask(routes)).toEqual({ state: "loaded", server: "lmstudio", window: 8192 })
})

test("a llama.cpp router is never asked about a model without autoload=false", async () => {
  const server = serve({
    "/props": ({ searchParams }) => ({
      default_generation_settings: { n_ctx: searchParams.get("model") === "a b&c" ? 4096 : 0 },
    }),
  })
  const answer = await askServer({ ...(await endpointOf(server.other)), model: "a b&c" }, patient)
  expect(answer).toEqual({ state: "loaded", server: "llama.cpp", window: 4096 })
  expect(server.asked.map(({ url }) => url).filter((url) => url.includes("?"))).toEqual([
    "/props?model=a+b%26c&autoload=false",
  ])
})

test.each([undefined, "starting", "stopping"])("llama-swap is not asked about a model that is %s", async (state) => {
  const { routes, loads } = llamaSwap(
    () => 8192,
    () => state,
  )
  expect(await ask(routes)).toEqual({ state: "unloaded", server: "llama-swap" })
  expect(loads).toEqual([])
})

test("llama-swap gives the window under an alias, in an older release, for vLLM, and from its config", async () => {
  const { routes } = llamaSwap(() => 8192)
  const without = (...paths: string[]) => ({
    ...routes,
    ...Object.fromEntries(paths.map((path) => [path, () => undefined])),
  })
  const vllm = { "/upstream/m/v1/models": () => ({ data: [{ id: "any", max_model_len: 8192 }] }) }
  const card = { id: "m", owned_by: "llama-swap", context_length: 8192, meta: { n_ctx: 8192 } }
  const answers = [
    await askServer({ ...(await endpointOf(serve(routes).other)), model: "nickname" }, patient),
    await ask(without("/props")),
    await ask(without("/running")),
    await ask({ ...without("/props", "/upstream/m/props"), ...vllm }),
    await ask({ "/v1/models": () => ({ data: [card] }) }),
  ]
  expect(answers).toEqual(Array(5).fill({ state: "loaded", server: "llama-swap", window: 8192 }))
})

test("an address under llama-swap's /upstream is asked only beside a request that loads the model anyway", async () => {
  const server = serve(
    windowServers["llama.cpp"](() => 8192),
    "/upstream/m",
  )
  const { baseURL, model } = await endpointOf(server.other)
  const endpoint = { baseURL: baseURL.replace("/v1", "/upstream/m/v1"), model }
  expect([await askServer(endpoint, patient), server.asked]).toEqual([{ state: "unloaded", server: "llama-swap" }, []])
  expect(await askServer(endpoint, { ...patient, isInUse: true })).toMatchObject({ window: 8192 })
})

test.each([
  [{ context_window: 131_072 }, 131_072],
  [{ context_length: 200_000, top_provider: { context_length: 131_072 } }, 131_072],
  [{ max_context_length: 131_072 }, undefined],
  [{ max_input_tokens: 131_072 }, undefined],
  [{ context_length: 131_072, owned_by: "library" }, undefined],
  [{ context_length: 131_072, owned_by: "llamacpp" }, undefined],
  [{ context_length: 131_072, meta: { n_ctx_train: 131_072 } }, undefined],
])("a listed model with %j has the window %p", async (card, window) => {
  const answer = await ask({ "/v1/models": () => ({ data: [{ id: "m", ...card }] }) })
  expect(answer).toEqual(window ? { state: "loaded", server: "proxy", window } : { state: "unknown" })
})

test.each([0, 4096])("a local server's list is not believed, even if it answers first (loaded: %d)", async (window) => {
  const list = { "/v1/models": () => ({ data: [{ id: "m", context_length: 262_144 }] }) }
  const { other } = serve({ ...windowServers.ollama(() => window), ...list })
  const endpoint = await endpointOf((request, response) => {
    setTimeout(() => other(request, response), request.url === "/api/ps" ? 50 : 0)
  })
  const answer = window ? { state: "loaded", window } : { state: "unloaded" }
  expect(await askServer(endpoint, patient)).toEqual({ ...answer, server: "ollama" } as Answer)
})

const trained = { max_tokens: 262_144, max_input_tokens: 262_144, max_output_tokens: 262_144 }
const priced = { key: "gpt-4", max_input_tokens: 8192, input_cost_per_token: 0.00003 }
const local = { model: "openai/gpt-4", api_base: "http://gpubox:8080/v1" }

test.each([
  ["Ollama's trained length", { model: "ollama_chat/q" }, trained, undefined],
  ["the num_ctx that it sends", { model: "ollama_chat/q", num_ctx: 16_384 }, trained, 16_384],
  ["its config, for Ollama", { model: "ollama/q" }, { ...trained, max_input_tokens: 50_000 }, 50_000],
  ["what vLLM told it", { ...local, model: "hosted_vllm/q" }, trained, 262_144],
  ["the price table, for a hosted model", { model: "openai/gpt-4" }, priced, 8192],
  ["the price table, for a local namesake", local, priced, undefined],
  ["its config, price and all", local, { ...priced, pricing_overrides: ["input_cost_per_token"] }, 8192],
])("LiteLLM repeats %s", async (_, litellm_params, model_info, window) => {
  const answer = await ask({
    "/model/info": () => ({ data: [{ model_name: "m", litellm_params, model_info }] }),
  })
  expect(answer).toEqual(
    window ? { state: "loaded", server: "litellm", window } : { state: "unloaded", server: "litellm" },
  )
})

test("another model's window is not taken", async () => {
  const data = ["a", "b"].map((id) => ({ id, max_model_len: 8192 }))
  expect(await ask({ "/v1/models": () => ({ data }) })).toEqual({ state: "unknown" })
})

test.each([-1, 1.5, 3, 1e12, "8192", null, [8192]].map((each) => [each]))(
  "a window of %j is no window",
  async (size) => {
    for (const routes of Object.values(windowServers)) {
      if (routes !== windowServers.litellm) expect(await ask(routes(() => size as number))).not.toHaveProperty("window")
    }
  },
)

test.each(
  ["<html>", "null", "[]", '{"data":7,"models":[1]}', "x".repeat(17 << 20)].map((body) => [body.slice(0, 24), body]),
)("the answer %s gives no window", async (_, body) => {
  expect(await askServer(await endpointOf((_, response) => response.end(body)), patient)).not.toHaveProperty("window")
})

test("a server that is closed, silent or not ready is down", async () => {
  const closed = await endpointOf(() => {})
  started.pop()!.close()
  expect(await askServer(closed, patient)).toEqual({ state: "down" })
  expect(await askServer(await endpointOf(() => {}), { timeoutMs: 20 })).toEqual({ state: "down" })
  expect(await askServer(await endpointOf((_, response) => response.writeHead(503).end()), patient)).toEqual({
    state: "down",
  })
})

test("a redirect is not followed", async () => {
  const elsewhere = serve(windowServers.vllm(() => 8192))
  const location = `${(await endpointOf(elsewhere.other)).baseURL}/models`
  const endpoint = await endpointOf((_, response) => response.writeHead(307, { location }).end())
  expect(await askServer(endpoint, patient)).toEqual({ state: "unknown" })
  expect(elsewhere.asked).toEqual([])
})

test("one endpoint that hangs does not hide another's answer", async () => {
  const { other } = serve(windowServers.ollama(() => 8192))
  const endpoint = await endpointOf((request, response) => request.url === "/api/ps" && other(request, response))
  expect(await askServer(endpoint, patient)).toMatchObject({ window: 8192 })
})

test("a server's key holds no secret", () => {
  expect(serverKey("http://me:secret@127.0.0.1:9/llm/v1/?key=secret")).toBe("http://127.0.0.1:9/llm/v1")
})

test.each([
  ["mine", false, false, "https://gpu.example.com/v1", false],
  ["lmstudio", true, true, "http://127.0.0.1:9/v1", false],
  ["llama", true, false, "http://192.168.1.9:9/v1", false],
  ["llama", true, false, "http://gpubox:9/v1", false],
  ["openai", true, false, "http://100.64.0.1:9/v1", false],
  ["openai", true, false, "http://100.127.255.9:9/v1", false],
  ["openai", true, false, "http://100.63.0.1:9/v1", true],
  ["openai", true, false, "http://100.128.0.1:9/v1", true],
  ["openrouter", true, false, "https://router.example.com/api/v1", true],
  ["openrouter", true, false, "https://10.example.com/v1", true],
  ["deepseek", true, true, "http://127.0.0.1:9/v1", true],
])(
  "%s (listed: %p, model listed: %p) at %s is hosted: %p",
  (providerID, providerListed, modelListed, baseURL, hosted) => {
    expect(isHosted({ providerID, providerListed, modelListed, baseURL })).toBe(hosted)
  },
)

function watched(slowServers = new Set<string>()) {
  let heard = () => {}
  const watch = new ServerProbe(slowServers, () => heard())
  const answerTo = (act: () => void) => new Promise<void>((resolve) => ((heard = resolve), act()))
  return { watch, answerTo }
}

test("a known server is asked again for each prompt, only at its own endpoint, and not for each step", async () => {
  let window = 0
  const server = serve(windowServers.ollama(() => window))
  const endpoint = await endpointOf(server.other)
  const { watch, answerTo } = watched()
  await answerTo(() => watch.beforeRequest(endpoint))
  server.asked.length = 0
  const seen = [watch.window]
  for (window of [4096, 0, 65_536]) {
    await answerTo(() => watch.afterResponse(endpoint))
    watch.beforeRequest(endpoint)
    watch.afterResponse(endpoint)
    seen.push(watch.window)
    watch.promptStarted()
    await answerTo(() => watch.beforeRequest(endpoint))
  }
  expect(seen).toEqual([undefined, 4096, 4096, 65_536])
  expect(server.asked.map(({ url }) => url)).toEqual(Array(6).fill("/api/ps"))
})

test("a slow server is waited for once, whatever the model, and its late answer is used", async () => {
  const { other } = serve(windowServers.vllm(() => 8192))
  const gate = Promise.withResolvers<void>()
  const endpoint = await endpointOf((request, response) => void gate.promise.then(() => other(request, response)))
  const slowServers = new Set<string>()
  const [first, second] = [watched(slowServers), watched(slowServers)]
  const answered = first.answerTo(() => first.watch.beforeRequest(endpoint))
  await first.watch.settled
  expect(first.watch.window).toBeUndefined()
  second.watch.beforeRequest(endpoint)
  expect(Bun.peek.status(second.watch.settled)).toBe("fulfilled")
  gate.resolve()
  await answered
  expect(first.watch.window).toBe(8192)
})
