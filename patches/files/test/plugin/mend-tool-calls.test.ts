import { describe, expect } from "bun:test"
import { jsonSchema, streamText } from "ai"
import { Effect, Exit } from "effect"
import { Plugin } from "@/plugin"
import { Provider } from "@/provider/provider"
import { ToolJsonSchema } from "@/tool/json-schema"
import { Parameters } from "@/tool/write"
import { it, localModel } from "../fixture/built-in"

/** Streams one call from a local model, and gives the arguments that write would run with. */
const callWrite = Effect.fnUntraced(function* (args: string, finish: string) {
  const call = { index: 0, id: "call_1", type: "function", function: { name: "write", arguments: args } }
  const choices = [{ delta: { tool_calls: [call] } }, { delta: {}, finish_reason: finish }]
  const events = choices.map((choice) => `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`)
  const model = yield* localModel(
    () => new Response(`${events.join("")}data: [DONE]\n\n`, { headers: { "content-type": "text/event-stream" } }),
  )
  const reply = streamText({
    model: yield* Provider.use.getLanguage(model),
    prompt: "go",
    headers: { "x-session-id": "ses_1" },
    tools: { write: { inputSchema: jsonSchema(ToolJsonSchema.fromSchema(Parameters)) } },
  })
  const calls = yield* Effect.promise(() => reply.toolCalls)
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
