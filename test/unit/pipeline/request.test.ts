import { expect, test } from "bun:test"
import { shortened } from "../../../plugin/features/context/smaller-request"
import { ModelRequest, splitModelURL } from "../../../plugin/pipeline/wire/request"
import { RequestReader } from "../../../plugin/pipeline/wire/request-reader"

const system = { role: "system", content: "s".repeat(4000) }
const tools = [{ description: "t".repeat(8000) }]
const body = (content: unknown) =>
  JSON.stringify({ stream: true, max_tokens: 9, messages: [system, { role: "user", content }], tools })
const read = (text: string) => new RequestReader().read("session", text)
const request = (content: unknown) => read(body(content))!

test("only a streamed chat completion is read, and it keeps its bytes", () => {
  expect(splitModelURL("http://127.0.0.1/v1/chat/completions?v=1")).toEqual({
    baseURL: "http://127.0.0.1/v1?v=1",
    isChat: true,
  })
  expect(splitModelURL("http://127.0.0.1/v1/messages").isChat).toBe(false)
  expect(read(body("hi").replace("true", "false"))).toBeUndefined()
  expect(read(` ${body("hi")}`)!.withMaxTokens(9).text).toBe(` ${body("hi")}`)
})

test("OpenCode's own prompt is measured without the conversation, whatever that quotes", () => {
  const size = request("hi").ownBytes
  expect(size).toBeWithin(12_000, 12_200)
  expect(request('"tools":[{"role":"user"'.repeat(999)).ownBytes).toBe(size)
})

test("an image counts for what it costs, and base64 quoted in text for its length", () => {
  const url = `data:image/png;base64,${"A".repeat(1_000_000)}`
  expect(request([{ image_url: { url } }]).bytes).toBeLessThan(20_000)
  expect(request(`<img src="${url}">`).bytes).toBeGreaterThan(1_000_000)
  expect(request(`see ${url}`).bytes).toBeGreaterThan(1_000_000)
})

test("only the request's own max_tokens is read and changed", () => {
  const quoted = '"max_tokens":5'
  expect(new ModelRequest({ messages: [{ content: quoted }], max_completion_tokens: 7 }).maxTokens).toBe(7)
  expect(request(quoted).withMaxTokens(3).text).toBe(body(quoted).replace(":9", ":3"))
})

test("a shortened request keeps the system prompt and both ends, in whole characters", () => {
  for (const share of [0.5, 0.501, 0.502]) {
    const whole = request([{ text: `the task ${"😀".repeat(5000)} now summarise` }])
    const { messages } = JSON.parse(shortened(whole, share).text)
    expect(messages[0]).toEqual(system)
    expect(messages[1].content).toMatch(/^\[user\] the task .*left out.* now summarise$/s)
    expect(messages[1].content.length).toBeLessThan(5200)
    expect(() => encodeURI(messages[1].content)).not.toThrow()
  }
})
