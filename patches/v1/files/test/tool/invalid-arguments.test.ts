import { describe, expect } from "bun:test"
import { LayerNode } from "@opencode-ai/core/effect/layer-node"
import { Cause, Effect } from "effect"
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
      expect(message).toContain('["content"]')
      expect(message).toContain('["filePath"]')
      expect(message).toContain('"fileContent" (did you mean "content"?), "path" (did you mean "filePath"?)')
      expect(message).toContain("filePath (string)")
    }),
  )

  it.effect("says that an empty call had no arguments", () =>
    Effect.gen(function* () {
      expect(yield* messageFor({})).toContain("no arguments arrived")
    }),
  )

  it.effect("clips a long value and keeps its path", () =>
    Effect.gen(function* () {
      const message = yield* messageFor({ filePath: "a.txt", content: ["x".repeat(10_000)] })
      expect(message).toContain('["content"]')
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
