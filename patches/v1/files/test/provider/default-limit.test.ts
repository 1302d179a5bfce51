import { describe, expect } from "bun:test"
import { LayerNode } from "@opencode-ai/core/effect/layer-node"
import { ModelV2 } from "@opencode-ai/core/model"
import { ProviderV2 } from "@opencode-ai/core/provider"
import { Effect } from "effect"
import { Provider } from "@/provider/provider"
import { usable } from "@/session/overflow"
import { testEffect } from "../lib/effect"

const it = testEffect(LayerNode.compile(Provider.node))

const cases = [
  { name: "no limit compacts at 60,000 tokens", limit: undefined, compactsAt: 60_000 },
  { name: "a declared limit stays", limit: { context: 200_000, output: 8_000 }, compactsAt: 192_000 },
  { name: "an explicit context of 0 stays", limit: { context: 0, output: 0 }, compactsAt: 0 },
  { name: "a small window with an output of 0 keeps room", limit: { context: 16_000, output: 0 }, compactsAt: 12_000 },
]

describe("default model limit", () => {
  for (const item of cases) {
    it.instance(
      item.name,
      Effect.gen(function* () {
        const model = yield* Provider.use.getModel(ProviderV2.ID.make("local"), ModelV2.ID.make("model"))
        expect(usable({ cfg: {}, model })).toBe(item.compactsAt)
      }),
      {
        config: { provider: { local: { npm: "@ai-sdk/openai-compatible", models: { model: { limit: item.limit } } } } },
      },
    )
  }
})
