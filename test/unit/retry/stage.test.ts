import { describe, expect, test } from "bun:test"
import { eventsOf, type Turn } from "../../../scripts/sandbox/scripted-model"
import { readReply } from "../../support/mend"
import { pipelineWith } from "../../support/pipeline"
import { requestOffering } from "../../support/tools"
import { CallState } from "../../../plugin/features/calls/state"

const history = [
  { role: "system", content: "Be brief." },
  { role: "user", content: "Change the answer to 42." },
  { role: "assistant", content: "", tool_calls: [{ id: "r", function: { name: "read", arguments: "{}" } }] },
  { role: "tool", content: "1: 41" },
]
const ARGS = '{"filePath":"a","oldString":"41","newString":"42"}'
const edit: Turn = { calls: [{ name: "edit", args: ARGS }], promptTokens: 1234 }
const http = (status: number, message: string): Turn => ({ error: { status, body: { error: { message } } } })
const inStream = (message: string) => ({ error: { code: 500, message } })
const HERMES = `<tool_call>{"name":"edit","arguments":${ARGS}}</tool_call>`

/** Plays `turns` to one request, and repeats the last. */
async function ask(turns: Turn[], { options = {}, messages = history as object[], signal = undefined as any } = {}) {
  const { respond, logged, session, failures } = pipelineWith(options)
  const sent: any[] = []
  const send = async (body: string) => {
    const turn = turns[sent.push(JSON.parse(body)) - 1] ?? turns.at(-1)!
    return turn.error ? Response.json(turn.error.body, turn.error) : new Response(eventsOf(turn).join(""))
  }
  const response = await respond({ ...requestOffering(), messages }, send, { signal })
  const reply = readReply(await response.text())
  expect(failures).toEqual([])
  const kinds = logged.filter(({ event }) => event === "retry").map(({ kind }) => kind)
  return { ...reply, status: response.status, sent, kinds, logged, session }
}

describe("a reply that is no answer is asked for again", () => {
  test.each<[string, Turn]>([
    ["empty", {}],
    ["empty", { text: " \n" }],
    ["empty", { breaks: "end" }],
    ["reasoning-only", { reasoning: "Time to edit." }],
    ["reasoning-only", { reasoning: "One way is", finish: "length" }],
    ["reasoning-only", { text: "<think>Time to edit.</think>\n" }],
    ["empty", { text: "...<|im_end|>" }],
    ["reasoning-only", { text: "Time to edit.\n</think>\n\n" }],
    ["reasoning-only", { text: "<|channel|>analysis<|message|>We need to edit.<|end|>" }],
    ["broken-call", { text: "Here it comes.", breaks: "end" }],
    ["parser-error", http(500, "Failed to parse tool call arguments as JSON: parse error at line 1")],
    ["announced", { text: "Now I'll update the file:" }],
    ["broken-call", { text: "One change.\n</parameter>\n</function>\n</tool_call>" }],
    ["broken-call", { text: HERMES.slice(0, 50), finish: "length" }],
    ["broken-call", { text: HERMES, finish: "length" }],
    ["broken-call", { text: "Here is the new file.", finish: "length" }],
    ["broken-call", { finish: "tool_calls" }],
    ["broken-call", { text: `I'll now make this edit.\n\n{"name": "edit", "arguments": ${ARGS}}` }],
    ["parser-error", http(500, "XML syntax error on line 9: element <parameter> closed by </function>")],
    [
      "parser-error",
      http(500, `error parsing tool call: raw='{"filePath":"a","oldStr', err=unexpected end of JSON input`),
    ],
    [
      "parser-error",
      { text: "Editing.", breaks: inStream("output that does not match the expected peg-native format") },
    ],
    ["repetition", { text: "Wait, once more. ".repeat(900), finish: "length" }],
    ["repetition", { text: "Wait.", finish: "repetition" }],
  ])("%s: %#", async (kind, stall) => {
    const { sent, kinds, calls, finish, chunks, raw, session } = await ask([stall, edit])
    expect([kinds, finish, calls]).toEqual([[kind], "tool_calls", [{ id: "call_0", name: "edit", arguments: ARGS }]])
    expect({ ...sent[1], messages: sent[1].messages.slice(0, -2) }).toEqual(sent[0])
    expect(sent[1].messages.slice(-2)).toEqual([
      { role: "assistant", content: expect.stringMatching(/\S/) },
      { role: "user", content: expect.stringContaining("If you are done") },
    ])
    expect(chunks.flatMap(({ usage }) => usage?.prompt_tokens ?? [])).toEqual([1234])
    expect(raw.match(/"finish_reason":"|\[DONE\]|"error"/g)).toHaveLength(2)
    expect(session.tally.get("recovered")).toBe(1)
  })

  test("its text stays, and the next try's follows as a paragraph", async () => {
    expect((await ask([{ text: "Let me check the file." }, { text: "It is 41." }])).text).toBe(
      "Let me check the file.\n\nIt is 41.",
    )
  })

  test("with reasoning in the turn, no user message is added, since templates would then drop it", async () => {
    const messages = history.map((each) => (each.role === "assistant" ? { ...each, reasoning_content: "Hm." } : each))
    const { sent } = await ask([{}, edit], { messages })
    expect(sent[1].messages).toEqual([
      ...messages.slice(0, -1),
      { role: "tool", content: expect.stringMatching(/^1: 41\n.*was empty/s) },
    ])
  })

  test("after silence at the user's message, the reminder joins that message, so that it stays the request", async () => {
    const reminder = expect.stringMatching(/^\s+<system-reminder>\nYour reply was empty/)
    const parts = [{ type: "text", text: "Fix a." }]
    const asParts = await ask([{}, edit], { messages: [{ role: "user", content: parts }] })
    expect(asParts.sent[1].messages).toEqual([{ role: "user", content: [...parts, { type: "text", text: reminder }] }])
    const asText = await ask([{}, edit], { messages: [{ role: "user", content: "Fix a." }] })
    expect(asText.sent[1].messages).toEqual([{ role: "user", content: expect.stringMatching(/^Fix a\..*was empty/s) }])
  })

  test("three more times, each differently, and then the user is told", async () => {
    const { sent, text, finish, logged } = await ask([{}])
    expect([new Set(sent.map(({ messages }) => JSON.stringify(messages))).size, finish]).toEqual([4, "stop"])
    expect(sent.map(({ messages }) => messages.length)).toEqual([4, 6, 6, 6])
    expect(text).toMatch(/^toolmend ended this turn.*was empty/)
    expect(logged.at(-1)).toEqual({ event: "retry-stopped", kind: "empty", model: "local/m" })
  })

  test("a parser that keeps failing ends in an error, as on stock", async () => {
    const { sent, chunks } = await ask([http(500, "XML syntax error on line 1")])
    expect([sent.length, chunks.at(-1).error.message]).toEqual([4, expect.stringContaining("could not parse")])
  })

  test("a try that the server turns down leaves the first reply to stand", async () => {
    const { raw, finish, text } = await ask([{ text: "Now I'll update the file:" }, http(400, "no")])
    expect([text, finish, raw.includes('"error"')]).toEqual(["Now I'll update the file:", "stop", false])
  })
})

describe("no extra request follows", () => {
  test.each<[string, Turn]>([
    ["an answer", { text: "It is 41." }],
    ["a question", { text: `May I run this?\n${HERMES}` }],
    ["a tag in a sentence", { text: "Thinking ends with </think>" }],
    ["a call", edit],
    ["plain JSON that nothing announced", { text: `{"name": "edit", "arguments": ${ARGS}}` }],
    ["plain JSON that is shown", { text: `The JSON for that edit is:\n{"name": "edit", "arguments": ${ARGS}}` }],
    ["prose cut in mid-sentence", { text: "There are three ways to", finish: "length" }],
    ["a filtered reply", { finish: "content_filter" }],
    ["text in a form that we do not read", { deltas: [{ content: [{ type: "text", text: "41" }] }] }],
    ["a refusal", { deltas: [{ refusal: "No." }] }],
    ["another error in the stream", { breaks: inStream("out of memory") }],
  ])("%s", async (_, turn) => {
    expect((await ask([turn])).sent).toHaveLength(1)
  })

  test.each([
    http(500, "out of memory"),
    http(400, "invalid character 'x' looking for beginning of value"),
    http(429, "slow down"),
  ])("an HTTP error that is not the parser's: %j", async (turn) => {
    const { sent, status } = await ask([turn])
    expect([sent.length, status]).toEqual([1, turn.error!.status])
  })

  test("OpenCode's step limit, or with the option off", async () => {
    expect(
      (await ask([{}], { messages: [...history, { role: "assistant", content: "Stop now." }] })).sent,
    ).toHaveLength(1)
    expect((await ask([{}], { options: { askAgain: false } })).sent).toHaveLength(1)
  })

  test("an abort", async () => {
    const user = new AbortController()
    let requests = 0
    const send = async () => (requests++, user.abort(), new Response(eventsOf({}).join("")))
    await (await pipelineWith().respond(requestOffering(), send, { signal: user.signal })).text()
    expect(requests).toBe(1)
  })
})

describe("a call that the server's error quotes", () => {
  const begun = { deltas: [{ tool_calls: [{ index: 0, id: "a", function: { name: "edit", arguments: '{"file' } }] }] }

  test.each<Turn>([
    http(500, `error parsing tool call: raw='${ARGS}]', err=invalid character ']' after top-level value`),
    http(500, `Failed to parse input at pos 0: ${HERMES}`),
    { text: "Editing.", breaks: inStream(`Failed to parse input at pos 8: ${HERMES}`) },
    { ...begun, breaks: inStream(`Failed to parse input at pos 0: ${HERMES}`) },
  ])("runs: %#", async (turn) => {
    const { sent, calls, finish, session } = await ask([turn])
    expect([sent.length, finish, session.slot(CallState).refusals.size]).toEqual([1, "tool_calls", 0])
    expect(calls).toMatchObject([{ name: "edit", arguments: ARGS }])
  })

  test("does not run after a question", async () => {
    const asking = { text: "May I run this?", breaks: inStream(`Failed to parse input at pos 15: ${HERMES}`) }
    expect((await ask([asking, { text: "May I?" }])).calls).toEqual([])
  })

  test("and one that had begun is refused when there is no quote", async () => {
    const { session, raw } = await ask([
      { ...begun, breaks: inStream("does not match the expected peg-native format") },
    ])
    expect([session.slot(CallState).refusals.get("a"), raw]).toEqual([
      expect.stringContaining("could not parse"),
      expect.not.stringContaining('"error"'),
    ])
  })
})

test.each([
  ["text", (piece: string) => ({ content: piece })],
  ["reasoning", (piece: string) => ({ reasoning_content: piece })],
  [
    "arguments",
    (piece: string) => ({ tool_calls: [{ index: 0, id: "a", function: { name: "write", arguments: piece } }] }),
  ],
])("endless %s is hung up on", async (_, delta) => {
  const event = Buffer.from(`data: ${JSON.stringify({ choices: [{ delta: delta("and again ".repeat(100)) }] })}\n\n`)
  const signals: AbortSignal[] = []
  const endless = new ReadableStream({ pull: (controller) => Bun.sleep(2).then(() => controller.enqueue(event)) })
  const send = async (_, signal) =>
    new Response(signals.push(signal) === 1 ? endless : eventsOf({ text: "Done." }).join(""))
  const { respond, session } = pipelineWith()
  const { finish } = readReply(await (await respond(requestOffering(), send)).text())
  expect(signals[0].aborted).toBe(true)
  expect(finish === "stop" ? signals.length : session.slot(CallState).refusals.get("a")).toEqual(
    finish === "stop" ? 2 : expect.stringContaining("repeating"),
  )
})
