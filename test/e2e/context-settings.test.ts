import { expect, test } from "bun:test"
import { startScriptedModel, textOf, type ChatRequest, type ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { repository, sandboxFor, sharedSandboxFor, withPlugin } from "../support/builds"
import {
  at,
  emptyAt,
  isCompaction,
  LM_STUDIO_OVERFLOW,
  maxTokens,
  playContext,
  refusal,
  stepsThen,
  timelineOf,
  tokensIn,
} from "../support/compaction-script"
import { eachTarget } from "../support/each-target"
import { serve, windowServers } from "../support/window-servers"

eachTarget([withPlugin.v1], (target) => {
  test("a small declared window with output 0 does not compact for ever", async () => {
    const run = await playContext(target, {
      model: { limit: { context: 32_000, output: 0 } },
      reply: stepsThen([at(23_000), at(24_000)]),
    })
    expect(run.timeline).toBe("..C.")
    expect(maxTokens(run.requests[0])).toBeWithin(20_000, 32_000 - tokensIn(run.requests[0]))
  })

  test("a declared input that can never be met ends the turn, with the reason", async () => {
    const model = { limit: { context: 32_000, input: 9000, output: 8000 } }
    const run = await playContext(target, { model, reply: stepsThen([], () => at(8000)) })
    expect(run.timeline).toBe(".C.C.C")
    expect(run.notices).toEqual([expect.stringContaining("straight after each compaction")])
  })

  test("a provider that toolmend covers, but that uses Responses, still has its server asked", async () => {
    const server = await startScriptedModel({ ...serve(windowServers.vllm(() => 32_768)), reply: () => ({}) })
    const local = { npm: "@ai-sdk/openai", options: { baseURL: server.baseURL, apiKey: "unused" }, models: { m: {} } }
    const play = { config: { provider: { local } }, options: { includeProviders: ["local"] } }
    const run = await playContext(target, play).finally(() => server.close())
    expect(run.log).toContain("limit source=server window=32768")
  })

  test("traffic that toolmend does not read still keeps the user's request, and a finished turn ends", async () => {
    const run = await playContext(target, {
      options: { excludeProviders: ["local"] },
      prompt: "Rename ZEBRA.",
      reply: stepsThen([at(61_000), at(9000), { text: "done", promptTokens: 61_000 }]),
    })
    expect(run.timeline).toBe(".C..C")
    expect(JSON.stringify(run.requests[2].messages)).toContain("word for word\\nRename ZEBRA.")
  })

  test("a compaction that a finished answer postponed comes at the next prompt, which it keeps", async () => {
    const server = serve(windowServers["llama.cpp"](() => 32_768))
    using box = sharedSandboxFor(target)
    const first = await playContext(target, { ...server, reply: stepsThen([{ text: "A", promptTokens: 25_000 }]) }, box)
    const next = { ...server, args: ["--continue"], prompt: "Now GIRAFFE.", reply: stepsThen([]) }
    const second = await playContext(target, next, box)
    expect([first.timeline, second.timeline]).toEqual([".", "C."])
    expect(JSON.stringify(second.requests[1].messages)).toContain("word for word\\nNow GIRAFFE.")
  })

  test("compaction still fires when the server drops old messages, and a small model for summaries is no cause for alarm", async () => {
    const loaded = [
      { name: "m:latest", context_length: 32_768 },
      { name: "tiny:latest", context_length: 4096 },
    ]
    const server = serve({ "/api/ps": () => ({ models: loaded }) })
    const long = { ...at(20_000), text: "A long thought. ".repeat(4000) }
    const model = await startScriptedModel({ ...server, reply: stepsThen([long, at(15_000)]) })
    const local = { npm: "@ai-sdk/openai-compatible", options: { baseURL: model.baseURL }, models: { m: {}, tiny: {} } }
    const config = { provider: { local }, agent: { compaction: { model: "local/tiny" } } }
    const run = await playContext(target, { config }).finally(() => model.close())
    expect(timelineOf(model.requests)).toBe("..C.")
    expect(run.log).toContain("usage source=estimate reported=truncated")
    expect(run.notices).toEqual([])
  })

  test("a refused max_tokens is retried without compacting, and a summary request that would overflow is shortened", async () => {
    const strict = (turn: ScriptedReply) => (request: ChatRequest) =>
      tokensIn(request) + maxTokens(request) <= 32_768
        ? turn
        : refusal(
            `This model's maximum context length is 32768 tokens. However, you requested ${maxTokens(request)} output tokens.`,
          )
    const long = { ...at(40_000), text: "A long thought. ".repeat(10_000) }
    const reply = stepsThen([strict(long), long], undefined, strict({ text: "A summary." }))
    const run = await playContext(target, { reply })
    expect(run.timeline).toBe("..C.")
    expect(run.code).toBe(0)
    expect(run.requests.filter(isCompaction).map((request) => tokensIn(request) < 24_576)).toEqual([true])
  })
})

eachTarget([withPlugin.v1, withPlugin.v2], (target) => {
  const standalone = target.major === 2 ? ["--standalone"] : []

  test("an explicit context of 0 never compacts, and the server is not asked", async () => {
    const server = serve(windowServers.vllm(() => 32_768))
    const run = await playContext(target, {
      ...server,
      model: { limit: { context: 0, output: 0 } },
      reply: stepsThen([at(500_000), at(600_000)]),
    })
    expect(run.timeline).toBe("...")
    expect(server.asked).toEqual([])
  })

  test("a subagent is compacted by its own usage, and the request for a title fits too [full]", async () => {
    const args = {
      description: "Look",
      prompt: "Look around.",
      [target.major === 1 ? "subagent_type" : "agent"]: "general",
    }
    const delegate = { calls: [{ name: target.major === 1 ? "task" : "subagent", args }], promptTokens: 10_000 }
    const next = stepsThen([delegate, at(23_000), { text: "Nothing here." }, at(11_000)])
    const isTitle = ({ messages, tools }: ChatRequest) => !tools?.length && /\btitle\b/i.test(textOf(messages[0]))
    const server = serve(windowServers.vllm(() => 32_768))
    const model = await startScriptedModel({
      ...server,
      reply: (request) => (isTitle(request) ? { text: "A title" } : next(request)),
    })
    const box = sandboxFor(target)
    try {
      box.configure({ baseURL: model.baseURL, plugins: [{ spec: repository }] })
      await box.exec(["run", ...standalone, "--model", "local/m", "go"])
      expect(timelineOf(model.requests.filter((request) => !isTitle(request)))).toBe("..C...")
      expect(model.requests.filter(isTitle).map((request) => tokensIn(request) + maxTokens(request) <= 32_768)).toEqual(
        [true],
      )
    } finally {
      model.close()
      box.remove()
    }
  })

  test("with each part switched off, OpenCode behaves as it does without us", async () => {
    const server = serve(windowServers.vllm(() => 32_768))
    const parts =
      "defaultLimit askServer learnWindow recoverOverflow estimateUsage compactOnEmptyCalls compactionGuard fitResults checkSummaries"
    const options = Object.fromEntries(parts.split(" ").map((part) => [part, false]))
    const run = await playContext(target, {
      ...server,
      options,
      reply: stepsThen([emptyAt(90_000), emptyAt(91_000), refusal(LM_STUDIO_OVERFLOW)]),
    })
    expect(run.timeline).toBe("...")
    expect([server.asked, run.notices]).toEqual([[], []])
  })

  test("a hosted provider of the catalogue is not asked, and keeps its limits [full]", async () => {
    const server = serve(windowServers.vllm(() => 32_768))
    const model = await startScriptedModel({ ...server, reply: stepsThen([at(70_000), at(71_000)]) })
    const box = sandboxFor(target)
    try {
      const connection = { baseURL: model.baseURL, apiKey: "unused" }
      const config =
        target.major === 1
          ? {
              enabled_providers: ["deepseek"],
              provider: { deepseek: { npm: "@ai-sdk/openai-compatible", options: connection } },
            }
          : { providers: { deepseek: { package: "@opencode/ai/providers/openai-compatible", settings: connection } } }
      box.configure({ baseURL: model.baseURL, config, plugins: [{ spec: repository }] })
      await box.exec(["run", ...standalone, "--title", "t", "--model", "deepseek/deepseek-v4-pro", "go"])
      expect(timelineOf(model.requests)).toBe("...")
      expect(server.asked).toEqual([])
      expect(box.log()).toContain("limit source=catalogue")
    } finally {
      model.close()
      box.remove()
    }
  })
})
