import { describe, expect } from "bun:test"
import { Effect } from "effect"
import { usable } from "@/session/overflow"
import { completion, it, localModel, prompt } from "../fixture/built-in"

const WINDOW = 32_768

function server(request: Request) {
  if (request.method === "POST") return completion([{ delta: { content: "hi" }, finish_reason: "stop" }])
  if (request.url.endsWith("/v1/models")) return Response.json({ data: [{ id: "model", max_model_len: WINDOW }] })
  return new Response(null, { status: 404 })
}

describe("the real context window", () => {
  it.instance(
    "takes a model's limits from the window that its server has loaded",
    Effect.gen(function* () {
      const model = yield* localModel(server)
      yield* prompt(model)

      const compactsAt = usable({ cfg: {}, model })
      expect(model.limit.context).toBe(WINDOW)
      expect(compactsAt).toBeGreaterThan(WINDOW / 2)
      expect(compactsAt + model.limit.output).toBeLessThanOrEqual(WINDOW)
    }),
  )
})
