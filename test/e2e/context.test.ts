import { describe, expect, test } from "bun:test"
import path from "node:path"
import { resetLowered } from "../../plugin/features/context/store"
import { startScriptedModel, type Script, type ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { allTargets, patched, sharedSandboxFor, stock, withPlugin } from "../support/builds"
import {
  at,
  emptyAt,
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

// In a timeline, a dot is a step of the agent and a C is a compaction.

/** Passes requests on to a scripted model, and sends its errors of status 200 as events, as LM Studio does. */
function withErrorsInStream(baseURL: string) {
  return Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const body = request.method === "POST" ? await request.text() : undefined
      const response = await fetch(new URL(new URL(request.url).pathname, baseURL), { method: request.method, body })
      if (!body || !response.headers.get("content-type")?.includes("json")) return response
      return new Response(`event: error\ndata: ${await response.text()}\n\n`, {
        headers: { "content-type": "text/event-stream" },
      })
    },
  })
}

describe("control runs", () => {
  test("stock 1.x never compacts a model with no limit, and dies of an overflow error that it does not know", async () => {
    const run = await playContext(stock.v1, {
      reply: stepsThen([at(61_000), at(500_000), refusal(LM_STUDIO_OVERFLOW)]),
    })
    expect(run.timeline).toBe("...")
    expect(run.code).toBe(1)
  })

  test("stock 1.x compacts for ever in a small window with no output limit", async () => {
    const model = { limit: { context: 32_000, output: 0 } }
    const run = await playContext(stock.v1, {
      model,
      reply: stepsThen([...Array(4).fill({ text: "done" }), refusal("enough")]),
    })
    expect(run.timeline).toBe(".C.C.C.C.")
  })

  test("stock 2.x runs far past the window that the server has loaded", async () => {
    const server = serve(windowServers["llama.cpp"](() => 32_768))
    const run = await playContext(stock.v2, { ...server, reply: stepsThen([at(61_000), at(160_000)]) })
    expect(run.timeline).toBe("...")
  })
})

eachTarget([withPlugin.old, withPlugin.v1, withPlugin.v2, ...Object.values(patched)], (target) => {
  test("the default compacts at 60,000 and says so once; an overflow error then teaches the real window", async () => {
    const steps = [
      at(59_000),
      at(60_000),
      at(9000),
      at(61_000),
      at(9000),
      refusal(LM_STUDIO_OVERFLOW),
      at(22_000),
      at(23_000),
    ]
    const run = await playContext(target, { reply: stepsThen(steps) })
    expect(run.timeline).toBe("..C..C..C..C.")
    expect(run.notices).toEqual([expect.stringMatching(/60,000 tokens.*\.local\.models\.m\.limit\.context/)])
    expect(run.log.match(/(?<= limit ).*/g)).toEqual([
      "source=default window=128000 output=32000 compact-at=60000 by=window model=local/m",
      "source=overflow window=32768 output=8192 compact-at=22938 by=window model=local/m",
    ])
    expect(maxTokens(run.requests.at(-1)!)).toBeWithin(8192, 32_768 - tokensIn(run.requests.at(-1)!))
  })
})

eachTarget(allTargets, (target) => {
  test("a whole session stays inside a strict server's window, with no usage reported", async () => {
    const window = 32_768
    const server = serve(
      windowServers.vllm(() => window),
      "/gpu",
    )
    const reads = Array.from({ length: 9 }, (_, index) => `part${index}.txt`)
    const files = Object.fromEntries(reads.map((name) => [name, `${name} holds a line of some length.\n`.repeat(400)]))
    const key = target.major === 1 ? "filePath" : "path"
    const next = stepsThen(reads.map((name) => ({ calls: [{ name: "read", args: { [key]: name } }] })))
    const model = await startScriptedModel({
      ...server,
      reply: (request) => ({ ...next(request), promptTokens: null }),
    })
    try {
      const run = await playContext(target, {
        files,
        baseURL: model.baseURL.replace("/v1", "/gpu/v1"),
        modelID: "nickname",
        model:
          target.major === 1 ? { id: "m", headers: { "x-team": "a" } } : { modelID: "m", headers: { "x-team": "a" } },
        connection: { apiKey: "secret-key" },
      })
      expect(run.code).toBe(0)
      expect(timelineOf(model.requests)).toMatch(/^\.{3,}(C\.{2,})+(C\.)?$/)
      for (const request of model.requests) expect(tokensIn(request) + maxTokens(request)).toBeLessThanOrEqual(window)
      for (const { url, method, headers } of server.asked) {
        expect([method, url.slice(0, 5), headers.authorization, headers["x-team"]]).toEqual([
          "GET",
          "/gpu/",
          "Bearer secret-key",
          "a",
        ])
        expect(Object.keys(headers).join()).not.toContain("toolmend")
      }
      expect(run.log).toContain("window state=loaded server=vllm window=32768 model=local/nickname")
      expect(run.log).not.toContain("secret-key")
    } finally {
      model.close()
    }
  })

  test("a window is picked up once the model has loaded; overflow errors in the stream and after a reload are survived", async () => {
    let window = 0
    const server = serve(windowServers.lmstudio(() => window))
    const load = (size: number, turn: ScriptedReply) => () => ((window = size), turn)
    const steps = [
      load(131_072, at(70_000)),
      at(93_000),
      at(9000),
      load(32_768, refusal(LM_STUDIO_OVERFLOW, 200)),
      at(22_000),
      at(23_000),
    ]
    const model = await startScriptedModel({ ...server, reply: stepsThen(steps) })
    using front = withErrorsInStream(model.baseURL)
    const run = await playContext(target, { baseURL: `${front.url.origin}/v1` }).finally(() => model.close())
    expect(timelineOf(model.requests)).toBe("..C..C..C.")
    expect(run.notices).toEqual([])
  })

  test("a window too small for OpenCode's own prompt is explained once, and never compacted for", async () => {
    let window = 0
    const server = serve(windowServers.ollama(() => window))
    const first = () => ((window = 4096), at(4000))
    const run = await playContext(target, {
      ...server,
      reply: stepsThen([first, at(4000), at(4000)], { text: "done", promptTokens: 4096 }),
    })
    expect(run.timeline).toBe("....")
    expect(run.notices).toEqual([
      expect.stringContaining("OLLAMA_CONTEXT_LENGTH=32768"),
      expect.stringContaining("gets a short prompt"),
    ])
  })

  test("a declared limit beats the server's, and empty calls under it get advice", async () => {
    const server = serve(windowServers["llama.cpp"](() => 131_072))
    const model = { limit: { context: 100_000, output: 16_000 } }
    const run = await playContext(target, {
      ...server,
      model,
      reply: stepsThen([emptyAt(80_000), emptyAt(81_000), at(83_000), at(84_000)]),
    })
    expect(run.timeline).toBe("....C.")
    expect(maxTokens(run.requests[0])).toBe(16_000)
    expect(run.notices).toEqual([expect.stringMatching(/two empty tool calls.*limit\.input to 75985/)])
  })

  test("two deep empty calls compact and lower the point, which outlasts a restart until it is reset", async () => {
    const box = sharedSandboxFor(target)
    let reply: Script["reply"]
    const model = await startScriptedModel({
      ...serve(windowServers.sglang(() => 262_144)),
      reply: (request) => reply(request),
    })
    const playOn = async (steps: ScriptedReply[], last: ScriptedReply = { text: "done" }, args: string[] = []) => {
      reply = stepsThen(steps, last)
      const run = await playContext(target, { baseURL: model.baseURL, args }, box)
      return { ...run, timeline: timelineOf(model.requests.splice(0)) }
    }
    try {
      const first = await playOn([
        emptyAt(20_000),
        emptyAt(21_000),
        at(70_000),
        emptyAt(75_000),
        at(76_000),
        emptyAt(80_020),
        emptyAt(81_000),
      ])
      expect(first.timeline).toBe(".......C.")
      expect(first.notices).toEqual([expect.stringMatching(/from now on at 60,000 tokens.*toolmend reset local\/m/)])
      expect((await playOn([at(59_000), at(60_000)])).timeline).toBe("..C.")

      expect(resetLowered("local/m", path.join(box.dataDirectory, "toolmend-context.json"))).toHaveLength(1)
      expect((await playOn([at(60_000)], { text: "done", promptTokens: 150_000 })).timeline).toBe("..")
      // A resumed session is checked before its first request.
      if (target.major === 1) expect((await playOn([], undefined, ["--continue"])).timeline).toBe(".")
    } finally {
      model.close()
      box.remove()
    }
  })

  test("neither a compaction that frees nothing nor endless overflow errors loop, with a server that never answers our questions", async () => {
    const steps = [at(70_000), at(70_000), at(70_000), at(70_000), at(70_000)]
    const run = await playContext(target, {
      other() {},
      reply: stepsThen(steps, refusal("Context size has been exceeded.", 500)),
    })
    expect(run.timeline).toBe(target.major === 1 ? ".C.C....C.C." : ".C.C....C.")
    expect(run.stdout).toContain("compacting cannot make it fit")
  })

  test("compactAt sets the point, whatever reserve the user has configured", async () => {
    const server = serve(windowServers.litellm(() => 131_072))
    const config = { compaction: target.major === 1 ? { reserved: 3000 } : { buffer: 3000 } }
    const run = await playContext(target, {
      ...server,
      config,
      options: { compactAt: 40_000 },
      reply: stepsThen([at(39_500), at(40_000)]),
    })
    expect(run.timeline).toBe("..C.")
    expect(run.notices).toEqual([])
  })
})
