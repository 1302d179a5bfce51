import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { execFileSync } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { askServer } from "../../plugin/servers/ask-server"
import { readOverflow } from "../../plugin/servers/overflow-errors"
import { startScriptedModel } from "../../scripts/sandbox/scripted-model"
import { repository, sandboxFor, stock, withPlugin } from "../support/builds"
import { at, playContext, refusal, stepsThen, timelineOf } from "../support/compaction-script"
import { KEY, KEY_HEADER, startServer } from "../support/real-servers"
import { tinyGguf } from "../support/tiny-gguf"

const home = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-servers-"))
const models = path.join(home, "models")
const gguf = path.join(models, "m.gguf")
fs.mkdirSync(models)
fs.writeFileSync(gguf, tinyGguf(131_072))
afterAll(() => fs.rmSync(home, { recursive: true, force: true }))

const ask = (baseURL: string, model = "m") => askServer({ baseURL, model }, { timeoutMs: 60_000 })

describe.skipIf(!Bun.which("llama-server"))("the real llama.cpp (needs llama-server on PATH) [full]", () => {
  const start = (...args: string[]) =>
    startServer(home, args.includes("--api-prefix") ? "/llm/health" : "/health", (port) => ({
      command: ["llama-server", "--host", "127.0.0.1", "--port", `${port}`, "--offline", "--threads", "1", ...args],
    }))

  test("gives the window of one slot, behind a key and a path prefix", async () => {
    using server = await start(
      "-m",
      gguf,
      "--ctx-size",
      "16384",
      "--parallel",
      "2",
      "--api-key",
      KEY,
      "--api-prefix",
      "/llm",
    )
    const endpoint = { baseURL: `${server.origin}/llm/v1`, model: "any name", headers: KEY_HEADER }
    expect(await askServer(endpoint, { timeoutMs: 60_000 })).toEqual({
      state: "loaded",
      server: "llama.cpp",
      window: 8192,
    })
  })

  test("a router is asked without loading the model, and again once it has", async () => {
    using server = await start("--models-dir", models, "--ctx-size", "2048")
    expect(await ask(server.baseURL)).toEqual({ state: "unloaded", server: "llama.cpp" })
    const { data } = await (await fetch(`${server.baseURL}/models`)).json()
    expect(data.find(({ id }) => id === "m").status.value).toBe("unloaded")

    const refused = await server.chat("m", "x".repeat(3000))
    expect(readOverflow(await refused.text())).toMatchObject({ window: 2048 })
    expect(await ask(server.baseURL)).toEqual({ state: "loaded", server: "llama.cpp", window: 2048 })
  })

  test("OpenCode with its own prompt is told of a window of 4,096, and stops", async () => {
    using server = await start("-m", gguf, "--ctx-size", "4096")
    const run = await playContext(withPlugin.v1, { baseURL: server.baseURL, options: { shortPrompt: false } })
    expect(run.notices).toEqual([expect.stringMatching(/4,096 tokens, too small.*--ctx-size 32768/)])
    expect(run.log.match(/ overflow .*action=\w+/g)).toEqual([" overflow window=4096 action=stop"])
  })
})

describe.skipIf(!Bun.which("ollama"))("the real Ollama (needs ollama on PATH) [full]", () => {
  async function start(window: number) {
    const server = await startServer(home, "/api/version", (port) => ({
      command: ["ollama", "serve"],
      env: { OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_CONTEXT_LENGTH: `${window}`, OLLAMA_NO_CLOUD: "1" },
    }))
    const create = (name: string, extra = "") => {
      const template = "{{ .Tools }}{{ range .Messages }}{{ .Content }}{{ end }}"
      fs.writeFileSync(
        path.join(home, "Modelfile"),
        `FROM ${gguf}\nTEMPLATE "${template}"\nPARAMETER num_thread 1\n${extra}`,
      )
      execFileSync("ollama", ["create", name], { cwd: home, env: server.env, stdio: "pipe" })
    }
    return { ...server, create }
  }

  test("gives the loaded window, not the trained one, and both advised settings change it", async () => {
    using server = await start(8192)
    server.create("m")
    server.create("wide", "PARAMETER num_ctx 32768")
    expect(await ask(server.baseURL)).toEqual({ state: "unloaded", server: "ollama" })
    expect(await (await fetch(`${server.origin}/api/ps`)).json()).toEqual({ models: [] })
    await server.chat("m")
    expect(await ask(server.baseURL)).toEqual({ state: "loaded", server: "ollama", window: 8192 })
    await server.chat("wide")
    expect(await ask(server.baseURL, "wide")).toEqual({ state: "loaded", server: "ollama", window: 32_768 })
  })

  test.each([withPlugin.v1, withPlugin.v2])(
    "$name is told of a window of 4,096, and does not compact",
    async (target) => {
      using server = await start(4096)
      server.create("m")
      const run = await playContext(target, { baseURL: server.baseURL, options: { shortPrompt: false } })
      expect(run.notices).toEqual([expect.stringMatching(/4,096 tokens, too small.*OLLAMA_CONTEXT_LENGTH=32768/)])
      expect(run.log).toContain("window state=unloaded server=ollama")
      expect(run.log).not.toContain(" compaction ")
    },
  )

  test.each([withPlugin.v1, withPlugin.v2])(
    "$name asks it when it is reached through Anthropic's API",
    async (target) => {
      using server = await start(65_536)
      server.create("m")
      await server.chat("m")
      const connection = { baseURL: server.baseURL, apiKey: "unused" }
      const config =
        target.major === 1
          ? { provider: { local: { npm: "@ai-sdk/anthropic", options: connection, models: { m: {} } } } }
          : {
              providers: {
                local: { package: "@opencode/ai/providers/anthropic", settings: connection, models: { m: {} } },
              },
            }
      const run = await playContext(target, { config })
      expect(run.log).toContain("limit source=server window=65536 output=16384")
    },
  )

  test("2.x's own Ollama provider, which reads the trained length, gets the loaded one", async () => {
    using server = await start(65_536)
    server.create("m")
    const box = sandboxFor(withPlugin.v2)
    try {
      const plugins = ["-opencode.provider.lmstudio", "-opencode.provider.vllm", { package: repository }]
      const { baseURL } = server
      box.configure({ baseURL, config: { plugins, providers: { ollama: { settings: { baseURL } } } } })
      await box.exec(["run", "--standalone", "--title", "t", "--model", "ollama/m:latest", "go"])
      expect(box.log().match(/(?<= limit )\S+ \S+/g)).toEqual([
        "source=catalogue window=131072",
        "source=server window=65536",
      ])
    } finally {
      box.remove()
    }
  })
})

describe.skipIf(!Bun.which("litellm"))("the real LiteLLM (needs litellm on PATH) [full]", () => {
  const key = "sk-toolmend-test-on-loopback"
  let reply = stepsThen([])
  let model: Awaited<ReturnType<typeof startScriptedModel>>
  let server: Awaited<ReturnType<typeof startServer>>

  beforeAll(async () => {
    model = await startScriptedModel({ reply: (request) => reply(request) })
    const deployment = (model_name: string, params: object, model_info = {}) => ({
      model_name,
      litellm_params: { api_base: model.baseURL, api_key: "unused", ...params },
      model_info,
    })
    const model_list = [
      deployment("m", { model: "openai/m" }, { max_input_tokens: 200_000 }),
      deployment("silent", { model: "openai/unheard-of" }),
      deployment("namesake", { model: "openai/gpt-4" }),
      deployment("priced", { model: "openai/own" }, { max_input_tokens: 50_000, input_cost_per_token: 0.000001 }),
      deployment("ollama", { model: "ollama/llama3" }),
      deployment("ollama-sized", { model: "ollama_chat/llama3", num_ctx: 16_384 }),
    ]
    const config = path.join(home, "litellm.yaml")
    fs.writeFileSync(config, JSON.stringify({ model_list, router_settings: { num_retries: 0 } }))
    server = await startServer(home, "/health/liveliness", (port) => ({
      command: ["litellm", "--config", config, "--host", "127.0.0.1", "--port", `${port}`],
      // Or it would download its price table.
      env: { LITELLM_LOCAL_MODEL_COST_MAP: "True", LITELLM_MASTER_KEY: key },
    }))
  }, 300_000)
  afterAll(() => {
    server?.[Symbol.dispose]()
    model?.close()
  })

  test.each([
    ["m", 200_000],
    ["silent", undefined],
    ["namesake", undefined],
    ["priced", 50_000],
    ["ollama", undefined],
    ["ollama-sized", 16_384],
  ])("the deployment %s has the window %p", async (name, window) => {
    const endpoint = { baseURL: server.baseURL, model: name, headers: { authorization: `Bearer ${key}` } }
    const expected = window ? { state: "loaded", window } : { state: "unloaded" }
    expect<object>(await askServer(endpoint, { timeoutMs: 60_000 })).toEqual({ ...expected, server: "litellm" })
  })

  test.each([stock.v1, stock.v2, withPlugin.v1, withPlugin.v2])(
    "$name works deep into the stated window; only toolmend learns from the server behind it",
    async (target) => {
      const overflow = refusal("request (101000 tokens) exceeds the available context size (98304 tokens)")
      reply = stepsThen([at(9000), at(70_000), at(90_000), overflow, at(68_000), at(69_000)])
      const run = await playContext(target, { baseURL: server.baseURL, connection: { apiKey: key } })
      expect(timelineOf(model.requests.splice(0))).toBe(target.plugin ? "....C..C." : "....C...")
      if (target.plugin) expect(run.log).toMatch(/source=server window=200000.*source=overflow window=98304/s)
    },
  )
})
