import { describe, expect, test } from "bun:test"
import path from "node:path"
import { inOrder, startScriptedModel, type ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { play, repository, sandboxFor, stock, withPlugin, type Target } from "../support/builds"
import { call } from "../support/dialect"

const [COMPATIBLE, OPENROUTER] = ["@ai-sdk/openai-compatible", "@openrouter/ai-sdk-provider"]
const turns: ScriptedReply[] = [
  { ...call("write_file", "{path: 'a.txt', text: 'hi'}"), reasoning: "Hm." },
  { text: "Now I'll write the other file:" },
  call("write", { filePath: "b.txt", content: "hi" }),
]

/** Runs a model that only OpenCode's catalogue knows. The catalogue is ours, so that it leads to the scripted server. */
async function playCatalogued(target: Target, providerID: string, npm: string, id: string) {
  const model = await startScriptedModel({ reply: inOrder(turns) })
  const box = sandboxFor(target)
  try {
    const abilities = { attachment: false, reasoning: false, temperature: true, tool_call: true }
    const entry = { id, name: id, release_date: "2026-01-01", ...abilities, limit: { context: 131_072, output: 8192 } }
    const provider = {
      id: providerID,
      name: providerID,
      env: ["TEST_KEY"],
      npm,
      api: model.baseURL,
      models: { [id]: entry },
    }
    box.write({ "models.json": JSON.stringify({ [providerID]: provider }) }, box.root)
    Object.assign(box.env, { OPENCODE_MODELS_PATH: path.join(box.root, "models.json"), TEST_KEY: "unused" })
    const plugins = target.plugin ? [{ spec: repository }] : []
    box.configure({ baseURL: model.baseURL, plugins, config: { enabled_providers: [providerID], provider: {} } })
    await box.exec(["run", "--title", "t", "--model", `${providerID}/${id}`, "go"])
    return { files: box.files(), requests: model.requests.length }
  } finally {
    model.close()
    box.remove()
  }
}

describe("on 1.x, a provider with no entry in the config", () => {
  test.each([
    ["lmstudio", "", COMPATIBLE, "some-model"],
    ["ollama-cloud", " [full]", COMPATIBLE, "gpt-oss:120b"],
    ["openrouter", " [full]", OPENROUTER, "qwen/qwen3-coder"],
  ])("%s has its calls repaired%s", async (providerID, _, npm, id) => {
    expect(await playCatalogued(withPlugin.v1, providerID, npm, id)).toEqual({
      files: { "a.txt": "hi", "b.txt": "hi" },
      requests: 4,
    })
  })

  test.each([
    [stock.v1, "lmstudio", COMPATIBLE, "some-model"],
    [withPlugin.v1, "openrouter", OPENROUTER, "anthropic/claude-sonnet-4.5"],
    [withPlugin.v1, "deepseek", COMPATIBLE, "deepseek-chat"],
  ])("is left alone: %# [full]", async (target, ...model) => {
    expect(await playCatalogued(target, ...model)).toEqual({ files: {}, requests: 2 })
  })
})

/** The first request gets its first token after `ms`. */
function slowAtFirst(ms: number) {
  let isFirst = true
  return async () => {
    const wait = isFirst ? ms : 0
    isFirst = false
    await Bun.sleep(wait)
    return { text: "Here." }
  }
}

test.each([withPlugin.v1, withPlugin.v2])("$name keeps to a timeout that the user set [full]", async (target) => {
  const { requests } = await play(target, { reply: slowAtFirst(8000), connection: { headerTimeout: 4000 } })
  expect(requests.length).toBeGreaterThan(1)
})

describe.skipIf(!process.env.SLOW_TESTS)("a first token after 320 s (set SLOW_TESTS)", () => {
  test.concurrent.each([stock.v1, stock.v2, withPlugin.v1, withPlugin.v2])(
    "$name",
    async (target) => {
      const { requests, stdout } = await play(target, { reply: slowAtFirst(320_000), timeoutMs: 480_000 })
      expect([requests.length, stdout]).toEqual([target.plugin ? 1 : 2, expect.stringContaining("Here.")])
    },
    500_000,
  )
})
