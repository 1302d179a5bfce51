import { expect, test } from "bun:test"
import type http from "node:http"
import { json } from "node:stream/consumers"
import { startScriptedModel } from "../../scripts/sandbox/scripted-model"
import { allTargets, playIn, sharedSandboxFor } from "../support/builds"
import { fixture } from "../support/cases"
import { inDialect } from "../support/dialect"
import { eachTarget } from "../support/each-target"

/** Answers Anthropic's Messages API with one call a request, and then with text. */
function messagesApi(calls: [name: string, input: object][], requests: any[]) {
  return async (incoming: http.IncomingMessage, response: http.ServerResponse) => {
    if (incoming.method !== "POST") return void response.writeHead(404).end()
    const count = requests.push(await json(incoming))
    const [name, input] = calls[count - 1] ?? []
    const usage = { input_tokens: 100, output_tokens: 10 }
    const [block, delta] = name
      ? [
          { type: "tool_use", id: `toolu_${count}`, name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: "done" },
        ]
    const events = [
      { type: "message_start", message: { id: `msg_${count}`, model: "m", role: "assistant", usage } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: name ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ]
    response.writeHead(200, { "content-type": "text/event-stream" })
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""))
  }
}

eachTarget(allTargets, (target) => {
  test("a provider with another protocol gets argument repair, and its valid calls are left alone", async () => {
    const requests: any[] = []
    const calls: [string, object][] = []
    const server = await startScriptedModel({ reply: () => ({}), other: messagesApi(calls, requests) })
    const { baseURL } = server
    const todos = [{ content: "Count", status: "pending", priority: "low" }]
    const only1x: typeof calls = [
      ["todowrite", { todos }],
      ["task", { description: "a", prompt: "b", subagent_type: "absent" }],
    ]
    calls.push(
      ...inDialect<typeof calls>(target, [
        ["read", { filePath: "notes.txt", offset: 0, limit: 2 }],
        ["bash", { command: "pwd", timeout: 5000, workdir: "src", description: "Where" }],
        ["grep", { pattern: "beta", include: "*.txt" }],
        ["edit", { filePath: "notes.txt", oldString: "beta", newString: "b", replaceAll: true }],
        ["webfetch", { url: baseURL }],
        ["webfetch", { url: baseURL, format: "text", timeout: 1.5 }],
        ...(target.major === 1 ? only1x : []),
        ["write", { fileName: "a.txt", fileContent: "hi" }],
        ["write", {}],
      ]),
    )
    const [connection, models] = [{ baseURL, apiKey: "unused" }, { m: {} }]
    const config =
      target.major === 1
        ? { provider: { local: { npm: "@ai-sdk/anthropic", options: connection, models } } }
        : { providers: { local: { package: "@opencode/ai/providers/anthropic", settings: connection, models } } }
    const box = sharedSandboxFor(target)
    try {
      const { files, log } = await playIn(box, target, { config, files: fixture })
      expect(files).toEqual({ ...fixture, "notes.txt": "alpha\nb\nb\ngamma\n", "a.txt": "hi" })
      expect(log.match(/(?:repaired|refused|empty-args|error) \S+/g)).toEqual([
        "repaired tool=write",
        "empty-args tool=write",
      ])
      expect(JSON.stringify(requests.at(-1).messages)).toMatch(/Call write with.*no arguments arrived/)
    } finally {
      server.close()
      box.remove()
    }
  })
})
