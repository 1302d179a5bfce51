import { expect, test } from "bun:test"
import {
  maxTokensOf,
  ownPromptTokens,
  promptBytes,
  shortened,
  withMaxTokens,
} from "../../../plugin/window/token-estimate"

const system = { role: "system", content: "s".repeat(4000) }
const tools = [{ description: "t".repeat(8000) }]
const body = (content: unknown) =>
  JSON.stringify({ max_tokens: 9, messages: [system, { role: "user", content }], tools })

test("OpenCode's own prompt is measured without the conversation, whatever that quotes", () => {
  const size = ownPromptTokens(body("hi"))
  expect(size).toBeWithin(3000, 3050)
  expect(ownPromptTokens(body('"tools":[{"role":"user"'.repeat(999)))).toBe(size)
})

test("an image counts for what it costs, and base64 quoted in text for its length", () => {
  const url = `data:image/png;base64,${"A".repeat(1_000_000)}`
  expect(promptBytes(body([{ image_url: { url } }]))).toBeLessThan(20_000)
  expect(promptBytes(body(`<img src="${url}">`))).toBeGreaterThan(1_000_000)
  expect(promptBytes(body(`see ${url}`))).toBeGreaterThan(1_000_000)
})

test("only the request's own max_tokens is read and changed", () => {
  const quoted = '"max_tokens":5'
  expect(maxTokensOf(JSON.stringify({ messages: [quoted], max_completion_tokens: 7 }))).toBe(7)
  expect(withMaxTokens(body(quoted), 3)).toBe(body(quoted).replace(":9", ":3"))
})

test("a shortened request keeps the system prompt and both ends, in whole characters", () => {
  for (const share of [0.5, 0.501, 0.502]) {
    const { messages } = JSON.parse(shortened(body([{ text: `the task ${"😀".repeat(5000)} now summarise` }]), share))
    expect(messages[0]).toEqual(system)
    expect(messages[1].content).toMatch(/^\[user\] the task .*left out.* now summarise$/s)
    expect(messages[1].content.length).toBeLessThan(5200)
    expect(() => encodeURI(messages[1].content)).not.toThrow()
  }
})
