import { expect, test } from "bun:test"
import fc from "fast-check"
import { withAlternatingRoles, withPlainSchemas } from "../../../plugin/pipeline/wire/reshape"
import { eventsOf, type ScriptedReply } from "../../../scripts/sandbox/scripted-model"
import { readReply } from "../../support/repair"
import { pipelineWith } from "../../support/pipeline"
import { rejectionBy } from "../../support/strict-server"
import { object, requestOffering } from "../../support/tools"

const say = (role: string, content: unknown = role) => ({ role, content })
const calling = {
  role: "assistant",
  content: "",
  tool_calls: [{ id: "a", function: { name: "read", arguments: "{}" } }],
}

function server(answer: (request) => ScriptedReply, options = {}) {
  const { respond, logged, session } = pipelineWith(options)
  const sent: any[] = []
  const send = async (body: string) => {
    const turn = answer(sent[sent.push(JSON.parse(body)) - 1])
    return turn.error ? Response.json(turn.error.body, turn.error) : new Response(eventsOf(turn).join(""))
  }
  async function ask(messages: object[], request = requestOffering()) {
    const response = await respond({ ...request, messages }, send)
    return { status: response.status, ...readReply(await response.text()) }
  }
  return {
    ask,
    sent,
    session,
    mended: () => logged.filter(({ event }) => event === "request-mended").map(({ kind }) => kind),
  }
}
const strict = (request) => rejectionBy(request) ?? { text: "Fine." }

test.each([
  ["system-messages", [say("system", "a"), say("system", "b"), say("user")], [say("system", "a\n\nb"), say("user")]],
  ["roles", [say("user", "a"), say("user", "b")], [say("user", "a\n\nb")]],
  [
    "roles",
    [say("user"), calling, say("tool"), say("user")],
    [say("user"), calling, say("tool"), say("assistant", "..."), say("user")],
  ],
  ["prefill", [say("user", "a"), say("assistant", "Stop.")], [say("user", "a\n\nStop.")]],
])("%s is mended once it has been rejected, and from then on at once", async (kind, messages, expected) => {
  const { ask, sent, mended } = server(strict)
  expect([(await ask(messages)).text, (await ask(messages)).text]).toEqual(["Fine.", "Fine."])
  expect(sent.map((each) => each.messages)).toEqual([messages, expected, expected])
  expect(mended()).toEqual([kind])
})

test("a server that takes a shape gets it as it is, and so does any with the option off", async () => {
  const messages = [say("system"), say("system"), say("user"), say("user"), say("assistant")]
  const lenient = server(() => ({ text: "Fine." }))
  await lenient.ask(messages)
  expect(lenient.sent.map((each) => each.messages)).toEqual([messages])
  expect((await server(strict, { mendRequests: false }).ask(messages)).status).toBe(500)
})

test("a rejection inside the stream is mended too", async () => {
  const { ask } = server((request) =>
    rejectionBy(request) ? { breaks: rejectionBy(request)!.error!.body as object } : { text: "Fine." },
  )
  const { text, raw } = await ask([say("system"), say("system"), say("user")])
  expect([text, raw.includes("error")]).toEqual(["Fine.", false])
})

test("a rejection that follows llama-swap's loading message is repaired", async () => {
  const reasoning = "llama-swap loading model: m\nDone! (1.20s)\n"
  const { ask } = server((request) =>
    rejectionBy(request) ? { reasoning, breaks: rejectionBy(request)!.error!.body as object } : { text: "Fine." },
  )
  const { text, raw } = await ask([say("system"), say("system"), say("user")])
  expect([text, raw.includes("error")]).toEqual(["Fine.", false])
})

const rejected = (message: string) => ({ error: { status: 500, body: { error: { message } } } })

test("a template that takes one call in a message gets each call with its own result", async () => {
  const call = (id: string) => ({ id, function: { name: "read", arguments: "{}" } })
  const result = (id: string) => ({ role: "tool", tool_call_id: id, content: id })
  const calls = (content: string, ...ids: string[]) => ({ role: "assistant", content, tool_calls: ids.map(call) })
  const { ask, sent, mended } = server(({ messages }) =>
    messages.some((each) => each.tool_calls?.length > 1)
      ? rejected("This model only supports single tool-calls at once!")
      : { text: "Fine." },
  )
  await ask([say("user"), calls("Both.", "a", "b"), result("b"), result("a"), say("user")])
  expect(sent[1].messages.slice(1)).toEqual([
    calls("Both.", "a"),
    result("a"),
    calls("", "b"),
    result("b"),
    say("user"),
  ])
  expect(mended()).toEqual(["parallel-calls"])
})

test("llama.cpp's newer wording for a reference that does not resolve is known", async () => {
  const { ask, mended } = server((request) =>
    rejectionBy(request) ? rejected("JSON schema error at #/properties/a: cannot resolve $ref") : { text: "Fine." },
  )
  await ask([say("user")], requestOffering({ note: object({ a: { $ref: "#/absent" } }) }))
  expect(mended()).toEqual(["schema"])
})

test("calls are checked against the real schema, not the plain one", async () => {
  const request = requestOffering({ note: object({ title: { type: "string", maxLength: 5000, pattern: "^n" } }) })
  const { ask, sent } = server((each) => rejectionBy(each) ?? { calls: [{ name: "note", args: '{title: "other"}' }] })
  const { calls } = await ask([say("user")], request)
  expect(sent[1].tools[0].function.parameters.properties).toEqual({ title: { type: "string" } })
  expect(calls).toMatchObject([{ name: "invalid" }])
})

test("a plain schema keeps properties that are named like keywords, and references that resolve", () => {
  const kept = { pattern: { type: "string" }, own: { $ref: "#/$defs/a" }, few: { type: "array", maxItems: 4 } }
  const parameters = {
    properties: { ...kept, lost: { $ref: "#/absent" } },
    $defs: { a: { anyOf: [{ maxLength: 9999 }] } },
  }
  const { tools } = withPlainSchemas({ messages: [], tools: [{ function: { parameters } }] } as any)
  expect(tools![0].function!.parameters).toEqual({
    properties: { ...kept, lost: {} },
    $defs: { a: { anyOf: [{}] } },
  } as any)
})

test.each([
  ["tools param requires --jinja flag", "llama-server with --jinja"],
  ["registry.ollama.ai/library/m does not support tools", "tools tag"],
  ["Conversation roles must alternate", "--chat-template"],
])("%s cannot be mended, and gets the cause and the setting", async (message, advice) => {
  const { ask, sent } = server(() => ({ error: { status: 500, body: { error: { message } } } }))
  expect([await ask([say("user")]), sent.length]).toMatchObject([
    { status: 400, raw: expect.stringContaining(advice) },
    1,
  ])
})

test("any conversation is made to alternate, and no word or image of it is lost", () => {
  const image = { type: "image_url", image_url: { url: "data:," } }
  const step = fc.constantFrom(
    [say("system")],
    [say("user")],
    [say("user", [image])],
    [say("assistant")],
    [calling, say("tool")],
  )
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      const messages = [...steps.flat(), say("user")]
      const mended = withAlternatingRoles({ messages } as any).messages
      const words = (list) =>
        JSON.stringify(list.map(({ content }) => content))
          .match(/system|user|assistant|tool|data:/g)!
          .sort()
      expect([rejectionBy({ model: "m", messages: mended } as any), words(mended)]).toEqual([
        undefined,
        words(messages),
      ])
    }),
    { seed: 12, numRuns: 300 },
  )
})
