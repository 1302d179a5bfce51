import { expect, test } from "bun:test"
import path from "node:path"
import { readStore } from "../../plugin/features/context/store"
import { startScriptedModel, type ChatRequest, type ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { sharedSandboxFor, stock, withPlugin, type Target } from "../support/builds"
import {
  at,
  isCompaction,
  maxTokens,
  playContext,
  refusal,
  stepsThen,
  timelineOf,
  vllmOverflow,
} from "../support/compaction-script"
import { eachTarget } from "../support/each-target"
import { llamaSwap, serve, windowServers } from "../support/window-servers"

// Each scenario runs on stock OpenCode too. In a timeline, a dot is a step of the agent and a C is a compaction.

const STORE = "toolmend-context.json"
const LONG_REPLY = 20_000

/** A reply that stops after its call's name: the connection drops, or the stream just ends. */
const broken = (breaks: "drop" | "end"): ScriptedReply => ({ calls: [{ name: "read", args: "" }], breaks })

/** A write that takes 20,000 tokens, and is cut off if the request allows fewer. */
function longWrite({ major }: Target, promptTokens = 8000) {
  const args = JSON.stringify({ [major === 1 ? "filePath" : "path"]: "long.txt", content: "whole" })
  return (request: ChatRequest): ScriptedReply => {
    const completionTokens = Math.min(LONG_REPLY, maxTokens(request))
    const usage = { promptTokens, completionTokens }
    if (completionTokens === LONG_REPLY) return { ...usage, calls: [{ name: "write", args }] }
    return { ...usage, calls: [{ name: "write", args: args.slice(0, -4) }], finish: "length" }
  }
}

eachTarget([stock.v1, stock.v2, withPlugin.v1, withPlugin.v2], (target) => {
  const ours = <Value>(withUs: Value, without: Value) => (target.plugin ? withUs : without)

  test("behind a proxy that states 200,000, broken streams deep in a session bring no early compaction [full]", async () => {
    const deep = (how: "drop" | "end") => [at(55_000), broken(how), broken(how)]
    const steps = [...deep("drop"), ...deep("end"), at(150_000), at(158_000)]
    const server = serve(windowServers.proxy(() => 200_000))
    const box = sharedSandboxFor(target)
    try {
      const run = await playContext(target, { ...server, reply: stepsThen(steps) }, box)
      expect(run.timeline).toBe(ours("........C.", "........."))
      expect(readStore(path.join(box.dataDirectory, STORE)).lowered).toEqual([])
      expect(run.log).not.toContain("empty-calls")
    } finally {
      box.remove()
    }
  })

  test("a long write is finished in a window of 32,768, which llama-swap is asked for only once it is loaded", async () => {
    let window = 0
    const { routes, loads } = llamaSwap(() => window)
    const load = () => ((window = 32_768), at(8000))
    const run = await playContext(target, { ...serve(routes), reply: stepsThen([load, longWrite(target)]) })
    expect(run.files).toEqual({ "long.txt": "whole" })
    expect(run.requests.slice(0, 2).map(maxTokens)).toEqual([32_000, 32_000])
    expect([run.timeline, loads]).toEqual([ours("..C.", "..."), []])
  })

  test("a long write is finished in a declared window with no output limit", async () => {
    const model = { limit: { context: 65_536, output: 0 } }
    const run = await playContext(target, { model, reply: stepsThen([at(8000), longWrite(target)]) })
    expect([run.files, run.timeline]).toEqual([{ "long.txt": "whole" }, "..."])
    expect(run.requests.slice(0, 2).map(maxTokens)).toEqual([32_000, 32_000])
  })

  test("a server that counts max_tokens gets the room that is left, also when the prompt was underestimated", async () => {
    const fits = (request: ChatRequest) => 12_500 + maxTokens(request) <= 32_768
    const reply = (request: ChatRequest): ScriptedReply =>
      fits(request) ? { text: "done", promptTokens: 12_500 } : refusal(vllmOverflow(32_768, maxTokens(request)))
    // Stock compacts and is refused again, on 1.x for ever.
    const script = stepsThen([reply, reply], refusal("enough"))
    const run = await playContext(target, { ...serve(windowServers.vllm(() => 32_768)), reply: script })
    expect(run.timeline).toStartWith(ours("..", ".C."))
    const steps = run.requests.filter((request) => !isCompaction(request))
    expect(steps.filter(fits).map((request) => maxTokens(request) > 15_000)).toEqual(ours([true], []))
  })

  test("Ollama's error for a message that it dropped is an overflow", async () => {
    const dropped = refusal("no user query found in messages", 500)
    const run = await playContext(target, {
      ...serve(windowServers.ollama(() => 32_768)),
      reply: stepsThen([at(22_000), dropped]),
    })
    // Stock sends the same request again, which a real server refuses in the same way.
    expect(run.timeline).toBe(ours("..C.", "..."))
  })
})

eachTarget([withPlugin.v1, withPlugin.v2], (target) => {
  test("a point that an earlier release lowered applies, and rises until it is gone", async () => {
    const steps = [at(40_000), at(41_000), at(9000), at(61_000), at(61_500), at(9000), at(70_000)]
    const model = await startScriptedModel({ ...serve(windowServers.sglang(() => 120_000)), reply: stepsThen(steps) })
    const box = sharedSandboxFor(target)
    try {
      const point = {
        server: model.baseURL,
        model: "m",
        name: "local/m",
        compactAt: 41_000,
        time: "2026-01-01T00:00:00Z",
      }
      box.write({ [STORE]: JSON.stringify({ version: 1, lowered: [point], windows: {} }) }, box.dataDirectory)
      const run = await playContext(target, { baseURL: model.baseURL }, box)
      expect(timelineOf(model.requests)).toBe("..C...C...")
      expect(run.log.match(/(?<=point-raised compact-at=)\d+/g)).toEqual(["61500", "84000"])
      expect(readStore(path.join(box.dataDirectory, STORE)).lowered).toEqual([])
    } finally {
      model.close()
      box.remove()
    }
  })
})

eachTarget([withPlugin.v1], (target) => {
  test("a request that toolmend does not read gets a whole reply while that fits, and then the rest", async () => {
    const run = await playContext(target, {
      model: { limit: { context: 65_536, output: 0 } },
      options: { excludeProviders: ["local"] },
      reply: stepsThen([at(30_000), at(45_000)]),
    })
    expect(run.requests.map(maxTokens)).toEqual([32_000, 32_000, expect.closeTo(20_500, -3)])
  })
})
