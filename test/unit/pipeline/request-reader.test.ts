import { expect, spyOn, test } from "bun:test"
import fc from "fast-check"
import { RequestReader } from "../../../plugin/pipeline/wire/request-reader"

const tools = [{ function: { name: "read", parameters: { type: "object" } } }]
const spelled = (messages: unknown[], rest: object = { tools, stream: true }) =>
  JSON.stringify({ model: "m", messages, ...rest })
const said = (content: string) => ({ role: "user", content })

test("only the added messages are parsed, while other sessions come in between", () => {
  const reader = new RequestReader()
  const first = reader.read("a", spelled([said("one")]))!
  reader.read("b", spelled([said("other")]))
  const parse = spyOn(JSON, "parse")
  const second = reader.read("a", spelled([said("one"), said("two")]))!
  const parsed = parse.mock.calls.map(([text]) => text)
  parse.mockRestore()
  expect(parsed).toEqual([JSON.stringify([said("two")])])
  expect([first.textsOfOthers, second.textsOfOthers]).toEqual([["one"], ["one", "two"]])
  expect(second.tools).toBe(first.tools)
})

test("a list that comes in after the messages is not taken for more of them", () => {
  const reader = new RequestReader()
  reader.read("a", spelled([said("one")], { stream: true }))
  const request = reader.read("a", spelled([said("one"), said("two")], { tools, stream: true }))!
  expect([request.textsOfOthers, request.tools.length]).toEqual([["one", "two"], 1])
})

test("a request reads as it does alone, whatever came before it", () => {
  const image = { type: "image_url", image_url: { url: `data:image/png;base64,${"A".repeat(9000)}` } }
  const message = fc.oneof(
    fc.constantFrom("", "a", "😀", '],"stream":true}', '"},{"', "\\").map(said),
    fc.constantFrom({ role: "assistant", reasoning_content: "Thinking." }, { role: "tool", content: [image] }),
  )
  const step = fc.record({
    added: fc.array(message, { maxLength: 2 }),
    dropped: fc.constantFrom(0, 0, 0, 1, 9),
    before: fc.constantFrom({ stream: true }, { stream: true }, { stream: true, stop: ["x"] }),
    after: fc.constantFrom({}, { tools }, { tools }, { tools: [] }, { tools, max_tokens: 7 }, { max_tokens: 8 }),
    indent: fc.constantFrom(0, 0, 0, 1),
  })
  const property = fc.property(fc.array(step, { minLength: 2, maxLength: 12 }), (steps) => {
    const reader = new RequestReader()
    let messages: object[] = []
    for (const { added, dropped, before, after, indent } of steps) {
      messages = [...messages.slice(dropped), ...added]
      const body = { ...before, messages, ...after }
      const request = reader.read("a", JSON.stringify(body, null, indent))!
      expect(request.reshaped((same) => same).text).toBe(JSON.stringify(body))
      const alone = new RequestReader().read("a", request.text)!
      expect([request.bytes, request.prompt]).toEqual([alone.bytes, alone.prompt])
    }
  })
  fc.assert(property, { seed: 1, numRuns: 1000 })
})
