import { describe, expect, test } from "bun:test"
import { eventsOf } from "../../../scripts/sandbox/scripted-model"
import { vllmOverflow } from "../../support/compaction-script"
import { windowServers, type Routes } from "../../support/window-servers"
import { contextStages } from "./harness"

const reply = (promptTokens: number | null = 1000) => new Response(eventsOf({ text: "ok", promptTokens }).join(""))
const refuse = (message: string, status = 400) => Response.json({ error: { message } }, { status })

function stageOf(major: 1 | 2, routes: Routes, declared?) {
  const { send, window, notices } = contextStages(major, routes, { declared })

  async function step({
    tokens = 8000,
    own = 0,
    maxTokens = 32_000,
    earlier = [] as object[],
    serve = (_count: number) => reply(),
  }) {
    const system = { role: "system", content: "abcd".repeat(own) }
    const messages = [system, ...earlier, { role: "user", content: "abcd".repeat(tokens) }]
    const { sent, ...response } = await send(messages, (request) => serve(request.max_tokens), { maxTokens })
    return { asked: sent.map((request) => request.max_tokens), ...response }
  }
  return { step, window, notices }
}

describe.each([1, 2] as const)("on %d.x", (major) => {
  const stage = (server: keyof typeof windowServers, size: number) =>
    stageOf(
      major,
      windowServers[server](() => size),
    )
  const strict = (prompt: number) => (count: number) =>
    prompt + count > 32_768 ? refuse(vllmOverflow(32_768, count)) : reply(prompt)

  test.each(["llama.cpp", "lmstudio", "ollama", "llama-swap"] as const)(
    "%s gets what OpenCode asks for",
    async (server) => {
      expect((await stage(server, 32_768).step({})).asked).toEqual([32_000])
    },
  )

  test.each(["vllm", "sglang", "litellm", "proxy"] as const)("%s gets the room that is left", async (server) => {
    const [count] = (await stage(server, 32_768).step({})).asked
    expect(count).toBeWithin(22_000, 32_768 - 8000)
  })

  test("a request that only just fits is not shortened, nor is a chosen max_tokens raised", async () => {
    expect((await stage("vllm", 65_536).step({ tokens: 33_000 })).asked).toEqual([32_000])
    expect((await stage("llama.cpp", 32_768).step({ maxTokens: 8192 })).asked).toEqual([8192])
  })

  test.each([
    [12_000, 2],
    [24_000, 3],
  ])("a prompt of %d that was taken for 8,000 is sent again until it fits", async (prompt, tries) => {
    const { asked, status } = await stage("vllm", 32_768).step({ serve: strict(prompt) })
    expect([asked.length, status]).toEqual([tries, 200])
  })

  test("a prompt that leaves less than the reply's share is compacted", async () => {
    const { asked, text } = await stage("vllm", 32_768).step({ serve: strict(30_000) })
    expect(asked.at(-1)).toBe(8192)
    expect(text).toContain("context_length_exceeded")
  })

  test("so is one whose second try cannot be sent", async () => {
    let tries = 0
    const serve = (count: number) => {
      if (tries++) throw new Error("not sent")
      return strict(12_000)(count)
    }
    expect((await stage("vllm", 32_768).step({ serve })).text).toContain("context_length_exceeded")
  })

  test("a refusal of max_tokens inside the stream is retried too", async () => {
    const event = `data: ${JSON.stringify({ error: { message: vllmOverflow(32_768, 32_000) } })}\n\n`
    const { asked, text } = await stageOf(major, {}).step({
      serve: (count) => (count > 24_000 ? new Response(event) : reply()),
    })
    expect(asked).toHaveLength(2)
    expect(text).not.toContain("error")
  })

  test("a server behind llama-swap that counts max_tokens refuses only once", async () => {
    const { step } = stage("llama-swap", 32_768)
    expect((await step({ serve: strict(8000) })).asked).toHaveLength(2)
    expect((await step({ serve: strict(8000) })).asked).toHaveLength(1)
  })

  test("the reasoning of earlier turns takes no room, and does not look like truncation", async () => {
    const earlier = [{ role: "assistant", content: "Done.", reasoning_content: "hmm ".repeat(40_000) }]
    expect((await stage("vllm", 65_536).step({ earlier })).asked).toEqual([32_000])
    const { text } = await stage("ollama", 32_768).step({ earlier, serve: () => reply(8000) })
    expect(text.match(/"prompt_tokens":\d+/g)).toEqual(['"prompt_tokens":8000'])
  })

  test("a proxy's window gives way to a larger prompt that it takes, with no alarm", async () => {
    const { step, window, notices } = stage("proxy", 8192)
    const { asked } = await step({ own: 9000, tokens: 10, serve: () => reply(9010) })
    expect([asked, window.plan.source, notices]).toEqual([[32_000], "default", []])
  })

  test("a proxy's window gives way to a smaller one in an error", async () => {
    const { step, window } = stage("proxy", 200_000)
    await step({ tokens: 70_000, serve: () => refuse("request exceeds the available context size (65536 tokens)") })
    expect(window.plan).toMatchObject({ source: "overflow", window: 65_536 })
  })

  test("a small window that another client left loaded is no cause for alarm", async () => {
    let size = 2048
    const { step, window, notices } = stageOf(
      major,
      windowServers.ollama(() => size),
    )
    await step({ own: 8000, tokens: 10, serve: () => ((size = 65_536), reply(8010)) })
    expect([window.plan.window, notices]).toEqual([65_536, []])
  })

  const cacheFull = { error: { code: 500, message: "Context size has been exceeded." } }

  test("a full shared cache never makes a small session compact, but does a large one", async () => {
    const { step } = stage("llama.cpp", 131_072)
    const status = async (tokens) =>
      (await step({ tokens, serve: () => Response.json(cacheFull, { status: 500 }) })).status
    expect([await status(8000), await status(8000), await status(8000), await status(80_000)]).toEqual([
      500, 500, 500, 400,
    ])
  })

  test("a full shared cache inside the stream is passed on as it came, for OpenCode to retry", async () => {
    const event = `data: ${JSON.stringify(cacheFull)}\n\n`
    for (const stream of [event, `data: {"choices":[{"delta":{"content":"Half"}}]}\n\n${event}`]) {
      expect((await stage("llama.cpp", 131_072).step({ serve: () => new Response(stream) })).text).toBe(stream)
    }
  })

  test.each([
    ["0.35.9", false],
    ["0.36.0rc1", true],
    ["1.0.0", true],
  ])("vLLM %s gets OpenCode's own max_tokens: %p", async (version, isWhole) => {
    const routes = { ...windowServers.vllm(() => 32_768), "/version": () => ({ version }) }
    expect((await stageOf(major, routes).step({})).asked[0] === 32_000).toBe(isWhole)
  })

  test("the window that SGLang lists gives way to a smaller one in an error", async () => {
    const { step, window } = stage("sglang", 131_072)
    const error = "Input length (50000 tokens) exceeds the maximum allowed length (40954 tokens)."
    await step({ tokens: 50_000, serve: () => refuse(error) })
    await step({})
    expect(window.plan).toMatchObject({ source: "overflow", window: 40_954 })
  })
})

test("what 2.x has cut to our window is given back where the server takes more", async () => {
  const { step } = stageOf(
    2,
    windowServers["llama.cpp"](() => 32_768),
  )
  expect((await step({ maxTokens: 23_200 })).asked).toEqual([32_000])
})

test("under a declared window with no output, 1.x gets a whole reply while that fits, and then the rest", async () => {
  const { step } = stageOf(1, {}, { context: 65_536, output: 0 })
  expect((await step({ tokens: 30_000, serve: () => reply(30_000) })).asked).toEqual([32_000])
  expect((await step({ tokens: 45_000 })).asked[0]).toBeWithin(16_384, 65_536 - 45_000)
})
