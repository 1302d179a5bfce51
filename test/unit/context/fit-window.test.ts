import { describe, expect, test } from "bun:test"
import { createRuntime } from "../../../plugin/runtime/runtime"
import { SessionUsage } from "../../../plugin/features/context/session-usage"
import { resolveSettings } from "../../../plugin/runtime/settings"
import { useContextStages } from "../../../plugin/features/context/stage"
import { V1Rules } from "../../../plugin/hosts/v1/context-rules"
import { V2Rules } from "../../../plugin/hosts/v2/context-rules"
import { Pipeline } from "../../../plugin/pipeline/pipeline"
import { ModelWindows } from "../../../plugin/features/context/model-windows"
import { ModelRequest } from "../../../plugin/pipeline/wire/request"
import { eventsOf } from "../../../scripts/sandbox/scripted-model"
import { vllmOverflow } from "../../support/compaction-script"
import { windowServers, type Routes } from "../../support/window-servers"

const reply = (promptTokens: number | null = 1000) => new Response(eventsOf({ text: "ok", promptTokens }).join(""))
const refuse = (message: string, status = 400) => Response.json({ error: { message } }, { status })

/** The window stage alone, for one session, with the server's answers to questions in `routes`. */
function stageOf(major: 1 | 2, routes: Routes, declared?) {
  const notices: string[] = []
  const { settings } = resolveSettings([{ where: "here", options: { compactOnEmptyCalls: false } }])
  const runtime = createRuntime(
    settings,
    (message) => notices.push(message),
    () => {},
  )
  runtime.failed = (_, error) => {
    throw error
  }
  const described = { providerID: "local", modelID: "m", apiID: "m", hosted: false, declared, apply() {} }
  const windows = new ModelWindows(runtime)
  const window = windows.add({ ...described, rules: major === 1 ? new V1Rules() : new V2Rules() })
  const pipeline = new Pipeline()
  useContextStages(runtime, pipeline, windows)
  const fetch = async (url: string) => Response.json(routes[new URL(url).pathname]?.(new URL(url)) ?? null)

  async function step({
    tokens = 8000,
    own = 0,
    maxTokens = 32_000,
    earlier = [] as object[],
    serve = (_count: number) => reply(),
  }) {
    const session = pipeline.session("one")
    session.slot(SessionUsage).stepStarted(window)
    const system = { role: "system", content: "abcd".repeat(own) }
    const messages = [system, ...earlier, { role: "user", content: "abcd".repeat(tokens) }]
    const endpoint = { baseURL: "http://127.0.0.1:1/v1", fetch }
    const asked: number[] = []
    const response = await pipeline.respond(
      { session, kind: "step", model: { providerID: "local", id: "m" }, endpoint },
      new ModelRequest({ stream: true, messages, max_tokens: maxTokens }),
      async (body) => (asked.push(JSON.parse(body).max_tokens), serve(asked.at(-1)!)),
    )
    return { asked, status: response.status, text: await response.text() }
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

  test("a small request that others crowd out of llama.cpp's cache is left to OpenCode's retry at first", async () => {
    const { step } = stage("llama.cpp", 131_072)
    const crowded = async () => (await step({ serve: () => refuse("Context size has been exceeded.", 500) })).status
    expect([await crowded(), await crowded(), await crowded()]).toEqual([500, 500, 400])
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
