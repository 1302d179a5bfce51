import { describe, expect, test } from "bun:test"
import { pipelineWith } from "../../support/pipeline"
import { eventsOf } from "../../../scripts/sandbox/scripted-model"
import { repairPieces, repairTurn, readReply, startRepairing } from "../../support/repair"
import { requestOffering } from "../../support/tools"
import { CallState } from "../../../plugin/features/calls/state"

const event = (delta: object, rest = {}) => `data: ${JSON.stringify({ choices: [{ index: 0, delta, ...rest }] })}\n\n`
const piece = (fields: object, name?: string, args?: unknown) => ({
  tool_calls: [{ ...fields, function: { name, arguments: args } }],
})
const read = (filePath: string) => ({ tool: "read", args: { filePath } })
const [A, B] = ['{"filePath":"a"}', '{"filePath":"b"}']
const HERMES = `<tool_call>{"name": "read", "arguments": ${A}}</tool_call>`

/** A reply that the test feeds by hand, reading after each event. */
async function live() {
  let server: ReadableStreamDefaultController
  const state = { cancelled: undefined as unknown }
  const body = new ReadableStream({
    start: (controller) => void (server = controller),
    cancel: (reason) => void (state.cancelled = reason),
  })
  const reader = (await startRepairing(body)).response.body!.getReader()
  const next = async () => Buffer.from((await reader.read()).value!).toString()
  const send = (text: string) => (server.enqueue(Buffer.from(text)), next())
  return { send, next, reader, state, fail: (error: Error) => server.error(error) }
}

describe("deltas", () => {
  test.each<[string, object[], object[]]>([
    [
      "interleaved",
      [
        piece({ index: 0, id: "a" }, "read", '{"filePath"'),
        piece({ index: 1, id: "b" }, "read", B),
        piece({ index: 0 }, undefined, ':"a"}'),
      ],
      [read("a"), read("b")],
    ],
    [
      "with neither id nor index",
      [piece({}, "read", A), piece({}, "glob", '{"pattern"'), piece({}, undefined, ':"*"}')],
      [read("a"), { tool: "glob", args: { pattern: "*" } }],
    ],
    [
      "told apart by id alone",
      [
        piece({ id: "a" }, "read", '{"filePath"'),
        piece({ id: "b" }, "glob", '{"pattern":"*"}'),
        piece({ id: "a" }, "", ':"a"}'),
      ],
      [read("a"), { tool: "glob", args: { pattern: "*" } }],
    ],
    ["one index and no ids", [piece({ index: 0 }, "read", A), piece({ index: 0 }, "read", B)], [read("a"), read("b")]],
    [
      "one id for two calls",
      [
        piece({ index: 0, id: "x" }, "read", A),
        piece({ index: 1, id: "x" }, "read", ""),
        piece({ index: 1, id: "x" }, "", B),
      ],
      [read("a"), read("b")],
    ],
    [
      "a new index for each piece",
      [piece({ index: 0, id: "a" }, "read", '{"file'), piece({ index: 1 }, undefined, 'Path":"a"}')],
      [read("a")],
    ],
    [
      "a new id and the name with each piece",
      [piece({ index: 0, id: "a" }, "read", '{"file'), piece({ index: 0, id: "b" }, "read", 'Path":"a"}')],
      [read("a")],
    ],
    [
      "the name in pieces",
      [piece({ index: 0, id: "a" }, "re"), piece({ index: 0 }, "ad"), piece({ index: 0 }, undefined, A)],
      [read("a")],
    ],
    ["the name last", [piece({ index: 0, id: "a" }, undefined, A), piece({ index: 0 }, "read")], [read("a")]],
    [
      "everything so far, again in each piece",
      ['{"filePath"', '{"filePath":"a', A].map((text) => piece({ index: 0, id: "a" }, "read", text)),
      [read("a")],
    ],
    [
      "an empty object ahead of the arguments",
      [piece({ index: 0, id: "a" }, "read", {}), piece({ index: 0 }, undefined, A)],
      [read("a")],
    ],
    ["the older function_call", [{ function_call: { name: "read", arguments: A } }], [read("a")]],
  ])("%s", async (_, deltas, expected) => {
    const { runs, calls, finish, refusals } = await repairTurn({ deltas })
    expect({ runs, finish, refusals }).toEqual({ runs: expected as any, finish: "tool_calls", refusals: [] })
    expect(new Set(calls.map(({ id }) => id).filter(Boolean)).size).toBe(calls.length)
  })

  test("arguments sent as an object keep a number's spelling", async () => {
    const sent = event(piece({ index: 0, id: "a" }, "write", { filePath: "a", content: 7 })).replace("7", "1.10")
    expect((await repairPieces([sent])).runs[0].args.content).toBe("1.10")
  })
})

describe("a cut", () => {
  const calls = [A, B].map((args) => ({ name: "read", args }))

  test.each([
    { finish: "length" },
    { finish: "content_filter" },
    { finish: "repetition" },
    { completionTokens: 32000 },
  ])("%j stops the last call only", async (end) => {
    const { runs, refusals } = await repairTurn({ calls, ...end })
    expect([runs, refusals]).toEqual([[read("a")], [expect.stringContaining("cut off")]])
    expect(refusals[0]).toContain("Send only this call again")
  })

  test("so does the limit on Ollama, whose parsers close an unfinished call", async () => {
    const events = eventsOf({ calls, finish: "length" }).map((each) =>
      each.replace("{", '{"system_fingerprint":"fp_ollama",'),
    )
    expect((await repairPieces(events)).runs).toEqual([read("a")])
  })

  test.each([
    ["fills the known window", 10_000, 9_900, 100, 1],
    ["leaves room in it", 10_000, 9_800, 100, 2],
    ["shows that the window is larger", 10_000, 10_100, 100, 2],
    ["goes well past it", 10_000, 9_000, 2_000, 2],
    ["ends exactly at a usual size of window", undefined, 4_000, 96, 1],
    ["passes that size", undefined, 4_000, 97, 2],
  ])("a reply that %s, with no word of a limit", async (_, window, promptTokens, completionTokens, count) => {
    const { respond, pipeline, session } = pipelineWith()
    for (const name of ["find-window", "window"]) pipeline.use(name, (next) => next)
    session.window = window
    const body = eventsOf({ calls, promptTokens, completionTokens }).join("")
    await (await respond(requestOffering(), async () => new Response(body))).text()
    expect(2 - session.slot(CallState).refusals.size).toBe(count)
  })

  test("one token short of the limit is none", async () => {
    expect((await repairTurn({ calls, completionTokens: 31999 })).runs).toHaveLength(2)
  })

  test("an event that does not parse may have held part of a call", async () => {
    const events = eventsOf(
      { calls: [{ name: "write", args: '{"filePath":"a","content":"one two three"}' }] },
      "call",
      5,
    )
    events[8] = `${events[8].slice(0, 60)}\n\n`
    expect((await repairPieces(events)).runs).toEqual([])
  })
})

describe("calls written as text", () => {
  test.each([
    [
      "a tool's output",
      "tool",
      `<file>\n1: Notes\n2: <tool_call>{"name": "read",\n3:   "arguments": ${A}}</tool_call>\n</file>`,
    ],
    ["the user's message", "user", [{ text: `What does ${HERMES} do?` }]],
  ])("are not run as an echo of %s", async (_, role, content) => {
    const got = await repairTurn({ text: HERMES }, { request: { ...requestOffering(), messages: [{ role, content }] } })
    expect([got.runs, got.text]).toEqual([[], HERMES])
  })

  test("are not run beside a real call", async () => {
    const got = await repairTurn({ text: HERMES, calls: [{ name: "read", args: B }] })
    expect([got.runs, got.text]).toEqual([[read("b")], HERMES])
  })

  test("leave the prose before them, and no markup", async () => {
    expect(await repairTurn({ text: `Looking.\n${HERMES}` }, { chunk: 2 })).toMatchObject({
      text: "Looking.\n",
      runs: [read("a")],
    })
  })

  test("can be switched off", async () => {
    expect((await repairTurn({ text: HERMES }, { textCalls: false })).runs).toEqual([])
    expect(
      (await repairTurn({ text: HERMES }, { request: { ...requestOffering(), tool_choice: "none" } })).runs,
    ).toEqual([])
    const bare = await repairTurn({ text: `{"name": "read", "arguments": ${A}}` }, { bareJsonCalls: "none" })
    expect([bare.runs, bare.withheld]).toEqual([[], ["read"]])
  })
})

describe("as without us", () => {
  test("prose and reasoning go on event by event, unchanged", async () => {
    const { send } = await live()
    const deltas = [
      { reasoning_content: "Is a < b" },
      { content: "Use a <div>, or" },
      { content: " [1].\n```js\n{ a" },
      { content: "\n<tool_call>{" },
    ]
    for (const delta of deltas) expect(await send(event(delta))).toBe(event(delta))
  })

  test("markup is let go as soon as prose follows it", async () => {
    const { send } = await live()
    expect(readReply(await send(event({ content: `See ${HERMES}` }))).text).toBe("See ")
    expect(readReply(await send(event({ content: " is the form" }))).text).toBe(`${HERMES} is the form`)
  })

  test("a held call shows its tool, and keeps the connection looking alive", async () => {
    const { send } = await live()
    expect(readReply(await send(event(piece({ index: 0, id: "a" }, "write", "{")))).calls).toEqual([
      { id: "a", name: "write", arguments: "" },
    ])
    expect(await send(event(piece({ index: 0 }, undefined, '"')))).toStartWith(":")
  })

  test("a call goes on when the next begins", async () => {
    const { send } = await live()
    const first = await send(event(piece({ index: 0, id: "a" }, "read", A)))
    const second = await send(event(piece({ index: 1, id: "b" }, "read", B)))
    expect(readReply(first + second).calls).toEqual([{ id: "a", name: "read", arguments: A }])
  })

  test("usage, comments and unknown fields arrive", async () => {
    const signed = piece({ index: 0, id: "a", extra_content: { signature: "s" } }, "read", A)
    const last = { choices: [{ index: 0, delta: {}, finish_reason: "tool_calls", stop_reason: 7 }], timings: { n: 1 } }
    const usage = { choices: [], usage: { prompt_tokens: 5, cost: 1 } }
    const data = [last, usage].map((each) => `data: ${JSON.stringify(each)}\n\n`)
    const { raw, chunks } = await repairPieces([
      ": ping\n\n",
      event({ ...signed, refusal: "r" }),
      ...data,
      "data: [DONE]",
    ])
    for (const part of [
      ": ping",
      '"extra_content":{"signature":"s"}',
      '"refusal":"r"',
      '"stop_reason":7',
      '"timings":{"n":1}',
    ]) {
      expect(raw).toContain(part)
    }
    expect([chunks.at(-1), raw.slice(-14)]).toEqual([usage, "data: [DONE]\n\n"])
  })

  test.each([
    'data: {"error":{"message":"out of memory"}}',
    'data:{"object":"error","message":"out of memory"}',
    'error: {"message":"out of memory"}',
  ])("%s arrives, and no held call with it", async (error) => {
    const { raw } = await repairPieces([
      event(piece({ index: 0, id: "a" }, "Read", A)),
      `${error}\n\n`,
      "data: [DONE]\n\n",
    ])
    expect(JSON.parse(raw.slice(raw.lastIndexOf("data:") + 5)).error.message).toBe("out of memory")
    expect(raw).not.toContain("filePath")
  })

  test("a broken connection gives the held text, then its own error", async () => {
    const { send, next, fail } = await live()
    await send(event({ content: "<tool_call>{" }))
    const error = new DOMException("Aborted", "AbortError")
    fail(error)
    expect(readReply(await next()).text).toBe("<tool_call>{")
    await expect(next()).rejects.toBe(error)
  })

  test("cancelling reaches the server", async () => {
    const { reader, state } = await live()
    await reader.cancel("enough")
    expect(state.cancelled).toBe("enough")
  })
})

test("when our own code fails, a call goes on as it came, unless it was cut", async () => {
  const trap = {
    toJSON: () => ({}),
    get type(): string {
      throw new TypeError("ours")
    },
  }
  const request = requestOffering({ read: trap })
  const calls = [{ name: "read", args: '{"path":"a"}' }]
  expect(await repairTurn({ calls }, { request })).toMatchObject({
    runs: [{ args: { path: "a" } }],
    failures: expect.arrayContaining([expect.any(TypeError)]),
  })
  expect(await repairTurn({ calls, finish: "length" }, { request })).toMatchObject({
    runs: [],
    calls: [{ name: "invalid" }],
  })
})

test("write's path goes first", async () => {
  let sent = ""
  await pipelineWith().respond(requestOffering(), async (body) => ((sent = body), new Response("")))
  const { properties, required } = JSON.parse(sent).tools.at(-1).function.parameters
  expect([Object.keys(properties!), required]).toEqual([
    ["filePath", "content"],
    ["filePath", "content"],
  ])
})
