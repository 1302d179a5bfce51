import { describe, expect, test } from "bun:test"
import fs from "node:fs"
import { Compaction } from "../../../plugin/features/context/summary/conversation"
import { eventsOf, type ScriptedReply } from "../../../scripts/sandbox/scripted-model"
import { readReply } from "../../support/repair"
import { windowServers } from "../../support/window-servers"
import { contextStages, removeOutputsAfterAll } from "./harness"

removeOutputsAfterAll()

const REQUEST = "Rename ZEBRA to OKAPI,\nbut not in `docs/`."
const GOOD = "## Objective\n- Rename a constant."
const KEPT = `\n\n## The user's latest request, word for word\n${REQUEST}`
const PROSE = "The user wants a constant renamed, and two of the files are done. ".repeat(6)
const routes = windowServers["llama.cpp"](() => 32_768)
const respond = (turn: ScriptedReply) =>
  turn.error ? Response.json(turn.error.body, turn.error) : new Response(eventsOf(turn).join(""))
const failing = (message: string): ScriptedReply => ({ error: { status: 500, body: { error: { message } } } })

/** The model gives `turns` in order, and then repeats the last. */
async function summarise(major: 1 | 2, turns: ScriptedReply[], conversation = {}, options = {}) {
  const { send, session, notices } = contextStages(major, routes, { options })
  const entries = [
    { from: "user" as const, text: "Keep the old name as an alias." },
    { from: "call" as const, tool: "edit", input: { filePath: "a.ts" } },
  ]
  session.slot(Compaction).started({ isManual: false, request: REQUEST, entries, ...conversation })
  const messages = [{ role: "user", content: "Summarise.\n## Objective\n- [what]\n## Next Move\n1. [what]" }]
  let tries = 0
  const serve = () => respond(turns[tries++] ?? turns.at(-1))
  const { sent, status, text } = await send(messages, serve, { kind: "compaction" })
  return { ...readReply(text), sent, status, notices }
}

describe.each([1, 2] as const)("on %d.x", (major) => {
  test.each<[string, ScriptedReply]>([
    ["empty", {}],
    ["only reasoning", { reasoning: `${GOOD}\nThat is what I will write.` }],
    ["reasoning in the text", { text: `<think>\n${GOOD}\n</think>\n` }],
    ["reasoning that never ends", { text: `<think>\n${GOOD}`, finish: "length" }],
    ["a call", { calls: [{ name: "bash", args: { command: "ls" } }] }],
    ["prose and a call", { text: "Let me look.", calls: [{ name: "bash", args: { command: "ls" } }] }],
    ["markup after prose", { text: 'Let me look.\n<tool_call>{"name": "bash"}</tool_call>' }],
    ["markup that writes Markdown", { text: `<function=write>\n<parameter=content>\n${GOOD}\n</parameter>` }],
    ["Mistral's markup", { text: '[TOOL_CALLS]bash[ARGS]{"command": "ls"}' }],
    ["a call in JSON", { text: '```json\n{"name": "bash", "arguments": {}}\n```' }],
    ["a call in Python", { text: '[bash(command="ls")]' }],
    ["the empty template", { text: "## Objective\n- [what]\n\n## Next Move\n1. (none)" }],
    ["a failure of the server's parser", failing("Failed to parse input at pos 3: <tool_call>")],
  ])("a summary that is %s is asked for again, and never shown", async (_, bad) => {
    const { text, calls, sent, raw } = await summarise(major, [bad, { text: GOOD }])
    expect([text, calls, sent.length]).toEqual([GOOD + KEPT, [], 2])
    expect(raw.match(/"finish_reason":"\w+"/g)).toEqual(['"finish_reason":"stop"'])
    expect(sent[1].messages[0].content).toStartWith(sent[0].messages[0].content)
  })

  test.each<[string, ScriptedReply]>([
    ["is followed by a call", { text: GOOD, calls: [{ name: "bash", args: {} }] }],
    ["reaches the output limit", { text: GOOD, finish: "length" }],
    ["quotes markup", { text: `${GOOD}\n- The parser drops <tool_call> tags.` }],
    ["follows reasoning in the text", { text: `<think>Use <tool_call>? No.</think>\n${GOOD}` }],
  ])("a summary that %s is used", async (_, turn) => {
    const { text, calls, sent, raw } = await summarise(major, [turn])
    expect([text, calls, sent.length]).toEqual([turn.text + KEPT, [], 1])
    expect(raw).toContain('"finish_reason":"stop"')
  })

  test.each([
    ["stays bad", [{}], 3],
    ["is bad and then fails", [{}, failing("model crashed")], 2],
  ])("a summary that %s gives way to an excerpt", async (_, turns, tries) => {
    const { text, sent, status, notices } = await summarise(major, turns, { priorSummary: `${GOOD}${KEPT} (old)` })
    expect([sent.length, status, notices.length]).toEqual([tries, 200, 1])
    expect(text).toStartWith("## Objective\n")
    expect(text).toEndWith(
      `${GOOD}\nThe user said: Keep the old name as an alias.\nYou used edit with {"filePath":"a.ts"}${KEPT}`,
    )
  })

  test("a server's own failure is left to OpenCode", async () => {
    expect(await summarise(major, [failing("model crashed")])).toMatchObject({ status: 500, sent: [{}] })
  })

  test("nothing is added if the summary has the request, the user asked for it, or the option is off", async () => {
    expect((await summarise(major, [{ text: `${GOOD}\n${REQUEST}` }])).text).toBe(`${GOOD}\n${REQUEST}`)
    expect((await summarise(major, [{}, { text: GOOD }], { isManual: true })).text).toBe(GOOD)
    expect((await summarise(major, [{ text: GOOD }], {}, { checkSummaries: false })).text).toBe(GOOD)
  })

  test("a request that would fill the window is cut, and saved whole", async () => {
    const request = `Explain this log.\n${"a line of the log\n".repeat(5000)}Be brief.`
    const { text } = await summarise(major, [{ text: GOOD }], { request })
    expect(text).toMatch(/word for word\nExplain this log\.[^]*Be brief\.$/)
    expect(text.length / 4).toBeLessThan(6000)
    expect(fs.readFileSync(/saved in (.*)/.exec(text)![1], "utf8").trim()).toBe(request)
  })
})

test("prose is a summary on 1.x, and is asked for again on 2.x, which would fail on it", async () => {
  expect((await summarise(1, [{ text: PROSE }])).text).toBe(PROSE + KEPT)
  const { text, sent } = await summarise(2, [{ text: PROSE }])
  expect([sent.length, text.startsWith("## Objective\n"), text.includes(PROSE)]).toEqual([3, true, true])
})

test.each([
  ["known", routes, 1],
  ["named only in the error", {}, 2],
])("on 1.x, a request for a summary is shortened to a window that is %s", async (_, known, tries) => {
  const messages = [{ role: "user", content: `The task.\n${"A long step.\n".repeat(20_000)}Summarise.` }]
  const serve = (request) =>
    respond(
      JSON.stringify(request).length / 4 > 32_768
        ? failing("request exceeds the available context size (32768 tokens)")
        : { text: GOOD },
    )
  const { sent, status } = await contextStages(1, known).send(messages, serve, { kind: "compaction" })
  expect([sent.length, status]).toEqual([tries, 200])
  expect(sent.at(-1).messages[0].content).toMatch(/The task\.[^]*left out[^]*Summarise\.$/)
})

test("a few words that may be no summary get an excerpt beside them", async () => {
  const { text, sent } = await summarise(1, [{ text: "Done." }])
  expect([sent.length, text.includes("Keep the old name"), text.endsWith(KEPT)]).toEqual([1, true, true])
})

test.each<[string, ScriptedReply, boolean]>([
  ["an answer over the point", { text: "Done.", promptTokens: 24_000 }, true],
  ["an answer under it", { text: "Done.", promptTokens: 9000 }, false],
  ["a call", { calls: [{ name: "glob", args: {} }], finish: "stop", promptTokens: 24_000 }, false],
  ["a reply that was cut off", { text: "The", finish: "length", promptTokens: 24_000 }, false],
])("on 1.x, compaction is postponed only after an answer over the point: %s", async (_, turn, isPostponed) => {
  const { send, applied, window } = contextStages(1, routes)
  await send([{ role: "user", content: "Go." }], () => respond(turn))
  expect(applied.at(-1)).toEqual({ isPostponed })
  await window.endPostponement()
  expect(applied.at(-1)?.isPostponed).toBeFalsy()
})
