import { afterAll, describe, expect, test } from "bun:test"
import { execFileSync } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { askServer } from "../../plugin/window/ask-server"
import { readOverflow } from "../../plugin/window/overflow-errors"
import { repository, sandboxFor, withPlugin } from "../support/builds"
import { playContext } from "../support/compaction-script"
import { KEY, KEY_HEADER, startServer } from "../support/real-servers"
import { tinyGguf } from "../support/tiny-gguf"

const home = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-servers-"))
const models = path.join(home, "models")
const gguf = path.join(models, "m.gguf")
fs.mkdirSync(models)
fs.writeFileSync(gguf, tinyGguf(131_072))
afterAll(() => fs.rmSync(home, { recursive: true, force: true }))

const ask = (baseURL: string, model = "m") => askServer({ baseURL, model }, { timeoutMs: 60_000 })

describe.skipIf(!Bun.which("llama-server"))("the real llama.cpp (needs llama-server on PATH)", () => {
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

  test("OpenCode is told of a window of 4,096, and stops", async () => {
    using server = await start("-m", gguf, "--ctx-size", "4096")
    const run = await playContext(withPlugin.v1, { baseURL: server.baseURL })
    expect(run.notices).toEqual([expect.stringMatching(/4,096 tokens, too small.*--ctx-size 32768/)])
    expect(run.log.match(/ overflow .*action=\w+/g)).toEqual([" overflow window=4096 action=stop"])
  })
})

describe.skipIf(!Bun.which("ollama"))("the real Ollama (needs ollama on PATH)", () => {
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
      const run = await playContext(target, { baseURL: server.baseURL })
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
