import { describe, expect } from "bun:test"
import { LayerNode } from "@opencode-ai/core/effect/layer-node"
import { Cause, Effect, Schema } from "effect"
import { Agent } from "@/agent/agent"
import { Tool } from "@/tool/tool"
import { Truncate } from "@/tool/truncate"
import { Parameters } from "@/tool/write"
import { testEffect } from "../lib/effect"

const it = testEffect(LayerNode.compile(LayerNode.group([Truncate.node, Agent.node])))

const messageFor = Effect.fnUntraced(function* (args: unknown, overrides: Partial<Tool.DefWithoutID> = {}) {
  const definition: Tool.DefWithoutID = {
    description: "",
    parameters: Parameters,
    execute: () => Effect.die("invalid arguments reached the tool"),
    ...overrides,
  }
  const info = yield* Tool.define("write", Effect.succeed(definition))
  const tool = yield* info.init()
  const error = Cause.squash(yield* Effect.flip(Effect.sandbox(tool.execute(args, {} as Tool.Context))))
  expect(error).toBeInstanceOf(Tool.InvalidArgumentsError)
  return (error as Error).message
})

describe("invalid tool arguments", () => {
  it.effect("names every problem, the keys received and the keys expected", () =>
    Effect.gen(function* () {
      const message = yield* messageFor({ fileContent: "hi", path: "a.txt" })
      expect(message).toContain('did you mean "content"?')
      expect(message).toContain('did you mean "filePath"?')
      expect(message).toContain('Received keys: "fileContent", "path"')
      expect(message).toContain("filePath (string)")
      expect(message).toContain("A minimal correct call: {")
    }),
  )

  it.effect("says that an empty call had no arguments", () =>
    Effect.gen(function* () {
      expect(yield* messageFor({})).toContain("no arguments arrived")
    }),
  )

  it.effect("does not echo values", () =>
    Effect.gen(function* () {
      expect(yield* messageFor({ filePath: "a.txt", content: ["secret"] })).not.toContain("secret")
    }),
  )

  it.effect("falls back to the decoder's message, clipped, when the JSON Schema allows the call", () =>
    Effect.gen(function* () {
      const parameters = Schema.Struct({ id: Schema.String.check(Schema.makeFilter((id) => `no such id: ${id}`)) })
      const message = yield* messageFor({ id: "x".repeat(10_000) }, { parameters })
      expect(message).toContain("no such id")
      expect(message.length).toBeLessThan(1_000)
    }),
  )

  it.effect("prefers the tool's own formatter", () =>
    Effect.gen(function* () {
      const message = yield* messageFor({}, { formatValidationError: () => "ask again" })
      expect(message).toContain("ask again")
      expect(message).not.toContain("Expected keys")
    }),
  )
})
