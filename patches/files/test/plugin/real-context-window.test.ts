import { describe, expect } from "bun:test"
import { Effect } from "effect"
import { Plugin } from "@/plugin"
import { Provider } from "@/provider/provider"
import { usable } from "@/session/overflow"
import { it, localModel } from "../fixture/built-in"

const WINDOW = 32_768

describe("the real context window", () => {
  it.instance(
    "takes a model's limits from the window that its server has loaded",
    Effect.gen(function* () {
      const model = yield* localModel((request) =>
        new URL(request.url).pathname === "/v1/models"
          ? Response.json({ data: [{ id: "model", max_model_len: WINDOW }] })
          : new Response(null, { status: 404 }),
      )
      const provider = yield* Provider.use.getProvider(model.providerID)
      const plugin = yield* Plugin.Service
      const params = yield* plugin.trigger(
        "chat.params",
        { sessionID: "ses_1", agent: "build", model, provider, message: { id: "msg_1" } },
        { maxOutputTokens: 32_000, options: {} },
      )

      const compactsAt = usable({ cfg: {}, model })
      expect(model.limit.context).toBe(WINDOW)
      expect(compactsAt).toBeGreaterThan(WINDOW / 2)
      expect(compactsAt + params.maxOutputTokens).toBeLessThanOrEqual(WINDOW)
    }),
  )
})
