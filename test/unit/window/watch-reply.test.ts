import { expect, test } from "bun:test"
import fc from "fast-check"
import { watchReply, type ReplyWatcher, type Usage } from "../../../plugin/window/watch-reply"
import { eventsOf } from "../../../scripts/sandbox/scripted-model"

async function watch(stream: string, size = Infinity, watcher: Partial<ReplyWatcher> = {}) {
  const bytes = Buffer.from(stream)
  const ends: Usage[] = []
  const source = new ReadableStream({
    start(controller) {
      for (let at = 0; at < bytes.length; at += size) controller.enqueue(bytes.subarray(at, at + size))
      controller.close()
    },
  })
  const watching = watchReply({ error: async () => undefined, end: async (usage) => void ends.push(usage), ...watcher })
  return { text: await new Response(source.pipeThrough(watching)).text(), ends }
}

test("a reply passes byte for byte and its usage is read once, whatever it says and however it is cut", async () => {
  const words = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("[DONE]", '"error"', "\ndata: [DONE]\n", "error: x", '"prompt_tokens":5'),
  )
  await fc.assert(
    fc.asyncProperty(
      fc.array(words),
      fc.integer({ min: 1, max: 400 }),
      fc.constantFrom("\n", "\r\n"),
      async (parts, size, newline) => {
        const stream = eventsOf({ text: parts.join(""), promptTokens: 77 }, "call", 9)
          .join("")
          .replaceAll("\n", newline)
        expect(await watch(stream, size)).toEqual({ text: stream, ends: [{ prompt: 77, completion: 20 }] })
      },
    ),
    { seed: 4, numRuns: 150 },
  )
})

test("prose is passed on before the next chunk arrives", async () => {
  const { readable, writable } = watchReply({ error: async () => undefined, end: async () => undefined })
  const [event] = eventsOf({ text: "hello" }).slice(1)
  void writable.getWriter().write(Buffer.from(event))
  expect(Buffer.from((await readable.getReader().read()).value!).toString()).toBe(event)
})

test.each([null, 0])(
  "with a usage of %p the reply is measured, and the estimate goes ahead of [DONE]",
  async (promptTokens) => {
    const stream = eventsOf({ text: "x".repeat(300), reasoning: "y".repeat(100), promptTokens }, "call", 7).join("")
    const { text } = await watch(stream, 50, { end: async (usage) => ({ ...usage, prompt: 900 }) })
    expect(text).toEndWith(
      '"usage":{"prompt_tokens":900,"completion_tokens":100,"total_tokens":1000}}\n\ndata: [DONE]\n\n',
    )
  },
)

test("a stream that just stops still ends, and keeps its torn last line", async () => {
  expect(await watch('data: {"choices":[]}\n\ndata: {"cho', 5)).toEqual({
    text: 'data: {"choices":[]}\n\ndata: {"cho',
    ends: [{ prompt: 0, completion: 0 }],
  })
})

test.each(['data: {"error":{"message":"x"}}', 'data:{"object":"error"}', 'error: {"message":"x"}'])(
  "%s can be replaced",
  async (line) => {
    expect(await watch(`${line}\r\n\r\n`, 3, { error: async () => "$&" })).toEqual({
      text: "data: $&\r\n\r\n",
      ends: [],
    })
  },
)

test("an abort reaches the reader as it was thrown", async () => {
  const reason = new DOMException("stop", "AbortError")
  const source = new ReadableStream({ pull: (controller) => controller.error(reason) })
  const watching = watchReply({ error: async () => undefined, end: async () => undefined })
  await expect(source.pipeThrough(watching).getReader().read()).rejects.toBe(reason)
})
