import { describe, expect } from "bun:test"
import { Effect, Exit } from "effect"
import { Plugin } from "@/plugin"
import { completion, it, localModel, prompt } from "../fixture/built-in"

/** Streams one call from a local model, and gives the arguments that write would run with. */
const callWrite = Effect.fnUntraced(function* (args: string, finish: string) {
  const call = { index: 0, id: "call_1", type: "function", function: { name: "write", arguments: args } }
  const model = yield* localModel(() => completion([{ delta: { tool_calls: [call] } }, { finish_reason: finish }]))
  const calls = yield* prompt(model)
  expect(calls).toHaveLength(1)
  const plugin = yield* Plugin.Service
  const input = { tool: calls[0].toolName, sessionID: "ses_1", callID: calls[0].toolCallId }
  return yield* Effect.exit(plugin.trigger("tool.execute.before", input, { args: calls[0].input }))
})

describe("mending tool calls", () => {
  it.instance(
    "repairs misnamed keys and broken JSON",
    Effect.gen(function* () {
      const exit = yield* callWrite(`{'path': 'a.txt', "fileContent": "hi",}`, "tool_calls")
      expect(exit).toEqual(Exit.succeed({ args: { filePath: "a.txt", content: "hi" } }))
    }),
  )

  it.instance(
    "refuses a write that the server closed at the token limit",
    Effect.gen(function* () {
      const exit = yield* callWrite(`{"filePath": "a.txt", "content": "the first half"}`, "length")
      expect(String(exit)).toContain("cut off")
    }),
  )
})
