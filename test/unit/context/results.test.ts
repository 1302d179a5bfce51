import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import fs from "node:fs"
import { cutResult } from "../../../plugin/features/context/results/cut-text"
import { fitStoredResult } from "../../../plugin/features/context/results/fit-stored-result"
import { cautiousTokens } from "../../../plugin/features/context/token-estimates"
import { eventsOf } from "../../../scripts/sandbox/scripted-model"
import { readReply } from "../../support/repair"
import { windowServers } from "../../support/window-servers"
import { contextStages, removeOutputsAfterAll } from "./harness"

removeOutputsAfterAll()

const numbered = (count: number, from = 1, text = (n: number) => `export const value_${n} = compute("value", ${n})`) =>
  Array.from({ length: count }, (_, index) => `${from + index}: ${text(from + index)}`).join("\n")
const read = (count: number, text?) =>
  `<path>/a.ts</path>\n<type>file</type>\n<content>\n${numbered(count, 1, text)}\n\n(End of file - total ${count} lines)\n</content>`
const log = (count: number) => Array.from({ length: count }, (_, n) => `test number ${n} has passed\n`).join("")

function cut(tool: string, text: string, total: number) {
  let saved = ""
  const shown = cutResult(tool, text, { cost: (each) => each.length, total }, (all) => ((saved = all), "/saved"))
  return { shown, saved }
}

describe("one result", () => {
  test("a file keeps its first lines, its closing tag and the instructions that OpenCode attached", () => {
    const instructions = "\n\n<system-reminder>\nInstructions from: AGENTS.md\n1: Use tabs.\n</system-reminder>"
    const { shown, saved } = cut("read", read(500) + instructions, 2000)
    const [, last, next] = /\(Showing lines 1-(\d+) of 500\. Use offset=(\d+) to continue\.\)/.exec(shown)!
    expect([Number(next), saved]).toEqual([Number(last) + 1, ""])
    expect(shown).toContain(`<content>\n${numbered(Number(last))}\n\n(Showing`)
    expect(shown).toEndWith(`\n</content>${instructions}`)
    expect(shown.length).toBeWithin(1900, 2001)
  })

  test("2.x's header is corrected, and a second cut leaves one notice", () => {
    const page = `Read file a.ts, lines 40-539\n${numbered(500, 40)}\n[Output truncated. Continue reading with offset: 540]`
    const { shown } = cut("read", cut("read", page, 5000).shown, 330)
    expect(shown).toBe(
      `Read file a.ts, lines 40-42\n${numbered(3, 40)}\n\n(Showing lines 40-42. Use offset=43 to continue.)\n` +
        "(No more fits the context window now. Read only the parts that you need.)",
    )
  })

  test("any other text keeps both ends, and the saved file has the rest at the offset that is named", () => {
    const line = fc.oneof(
      fc.string({ unit: "grapheme", maxLength: 60 }),
      fc.constantFrom("", "1: x", "a\r", "汉字😀".repeat(900), "x".repeat(7000)),
    )
    fc.assert(
      fc.property(fc.array(line, { minLength: 1, size: "medium" }), fc.nat(6000), (lines, total) => {
        const text = lines.join("\n")
        const { shown, saved } = cut("bash", text, total)
        if (shown === text) return expect(text.length).toBeLessThanOrEqual(total + 2500)
        const [notice, from, to] = /\n\[Lines (\d+)-(\d+) of [^]*?offset=\1 to continue\.\]\n\n/.exec(shown)!
        const [head, tail] = shown.split(notice)
        const savedLines = saved.split("\n")
        const rest = savedLines.slice(Number(from) - 1, Number(to)).join("")
        expect((head + rest + tail).replaceAll("\n", "")).toBe(text.replaceAll("\n", ""))
        expect(Math.max(...savedLines.map(({ length }) => length))).toBeLessThanOrEqual(2000)
        expect(Buffer.from(shown).toString()).toBe(shown)
        if (total > 3000) expect(shown.length).toBeLessThanOrEqual(total)
      }),
      { seed: 22, numRuns: 300 },
    )
  })

  test("if nothing can be saved, no file is named", () => {
    const shown = cutResult("bash", log(500), { cost: (text) => text.length, total: 900 }, () => undefined)
    expect(shown).toContain("Ask for a smaller part")
  })
})

const start = [
  { role: "system", content: "abcd".repeat(2000) },
  { role: "user", content: "Look." },
]
/** One reply's calls and their results. Like some servers, it uses the same ids in every reply. */
const step = (...results: [tool: string, text: string][]) => [
  { role: "assistant", content: "", tool_calls: results.map(([name], n) => ({ id: `${n}`, function: { name } })) },
  ...results.map(([, content], n) => ({ role: "tool", tool_call_id: `${n}`, content })),
]
const resultsIn = ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ content }) => content)
const byLength = ({ messages }) => Math.ceil(JSON.stringify(messages).length / 4)
const byPieces = ({ messages }) => Math.ceil(messages.reduce((sum, each) => sum + cautiousTokens(each.content), 0))

/** llama.cpp, with `count` for a tokenizer. */
const serverOf =
  (window: number, count = byLength, isCounted = true) =>
  (request) => {
    const promptTokens = count(request)
    if (promptTokens <= window) return new Response(eventsOf({ text: "ok", promptTokens }).join(""))
    const fields = isCounted ? { n_ctx: window, n_prompt_tokens: promptTokens } : {}
    const error = { message: "the request exceeds the available context size", ...fields }
    return Response.json({ error }, { status: 400 })
  }
const stagesOf = (window: number, server = "llama.cpp", rest = {}) =>
  contextStages(
    1,
    windowServers[server](() => window),
    rest,
  )

describe("a request", () => {
  test.each([
    ["it fits, even past the compaction point", 16_384, {}],
    ["the option is off", 8192, { options: { fitResults: false } }],
    ["the server has more than was declared", 32_768, { declared: { context: 8192, output: 1024 } }],
  ])("is untouched when %s", async (_, window, rest) => {
    const { send } = stagesOf(window, "llama.cpp", rest)
    await send(start, serverOf(window))
    const messages = [...start, ...step(["read", read(850)])]
    expect((await send(messages, serverOf(window))).sent.map((each) => each.messages)).toEqual([messages])
  })

  test("shares the room among several calls, and leaves the small results whole", async () => {
    const messages = [...start, ...step(["read", read(900)], ["glob", "a.ts"], ["github_issues", log(2000)])]
    const { sent } = await stagesOf(16_384).send(messages, serverOf(16_384))
    const [file, small, other] = resultsIn(sent[0])
    expect([sent.length, small]).toEqual([1, "a.ts"])
    expect(byLength(sent[0])).toBeWithin(8000, 11_469)
    expect(file.length / other.length).toBeWithin(0.6, 1.4)
    expect(fs.readFileSync(/saved in (.*)/.exec(other)![1], "utf8")).toBe(log(2000))
  })

  test("holds forty results in 8,192 tokens", async () => {
    const messages = [...start, ...step(...Array(40).fill(["read", read(300)]))]
    const { sent, status } = await stagesOf(8192).send(messages, serverOf(8192))
    expect([sent.length, status]).toEqual([1, 200])
  })

  test("repeats a cut byte for byte in a second try, in later steps and in the request for a summary", async () => {
    const { send } = stagesOf(16_384)
    const reminder = "\n\n<system-reminder>\nYour reply was empty.\n</system-reminder>"
    const whole = log(3000)
    const [reminded] = resultsIn(
      (await send([...start, ...step(["bash", whole + reminder])], serverOf(16_384))).sent[0],
    )
    expect(reminded).toEndWith(`test number 2999 has passed\n${reminder}`)
    const later = [...start, ...step(["bash", whole]), ...step(["bash", "fine"])]
    for (const kind of ["step", "compaction"]) {
      const [first, second] = resultsIn((await send(later, serverOf(16_384), { kind })).sent[0])
      expect([first.trimEnd(), second]).toEqual([reminded.replace(reminder, "").trimEnd(), "fine"])
    }
  })

  test("of a resumed session has its older results cut again", async () => {
    const messages = [...start, ...step(["read", read(1500)]), ...start.slice(1)]
    const { sent, status } = await stagesOf(16_384).send(messages, serverOf(16_384))
    expect([sent.length, status]).toEqual([1, 200])
  })

  test("in a window that is nearly full keeps a small result whole, and still fits a large one", async () => {
    const { send } = stagesOf(32_768, "llama.cpp", { declared: { context: 32_768, output: 1024 } })
    const history = [...start, { role: "user", content: "abcd".repeat(27_500) }]
    await send(history, serverOf(32_768))
    const small = await send([...history, ...step(["read", read(80)])], serverOf(32_768))
    const large = await send([...history, ...step(["read", read(800)])], serverOf(32_768))
    expect([small.sent.map(resultsIn), large.sent.length, large.status]).toEqual([[[read(80)]], 1, 200])
  })

  test("whose history is too long is compacted, not cut", async () => {
    const messages = [...start, { role: "user", content: "abcd".repeat(20_000) }, ...step(["read", read(100)])]
    const { sent, text } = await stagesOf(16_384).send(messages, serverOf(16_384))
    expect(sent.map((each) => each.messages)).toEqual([messages])
    expect(text).toContain("context_length_exceeded")
  })

  test("with CJK text fits a tokenizer that takes a token for each character", async () => {
    const messages = [...start, ...step(["read", read(600, () => "这一行没有什么特别的内容只是用来占位".repeat(2))])]
    const { sent, status } = await stagesOf(16_384).send(messages, serverOf(16_384, byPieces))
    expect([sent.length, status]).toEqual([1, 200])
  })

  const digits = [...start, ...step(["bash", "1234567890123456789\n".repeat(1500)])]

  test.each([true, false])("that was underestimated is cut after the error (with a count: %p)", async (isCounted) => {
    const { sent, status } = await stagesOf(16_384).send(digits, serverOf(16_384, byPieces, isCounted))
    expect([sent.length, status]).toEqual([2, 200])
  })

  test("is cut to a window that only the error names", async () => {
    const { sent, status } = await contextStages(1, {}).send(digits, serverOf(8192))
    expect([sent.length, status]).toEqual([2, 200])
  })

  test("is cut at once for Ollama, which would drop the user's message and say nothing", async () => {
    const { sent } = await stagesOf(16_384, "ollama").send(digits, serverOf(Infinity))
    expect(byPieces(sent[0])).toBeLessThan(16_384 - 1024)
  })
})

describe("before 2.x stores a result", () => {
  async function afterReply(promptTokens: number, ...names: string[]) {
    const routes = windowServers["llama.cpp"](() => 32_768)
    const { send, window, session } = contextStages(2, routes)
    const calls = names.map((name) => ({ name, args: {} }))
    const { text: reply } = await send(start, () => new Response(eventsOf({ calls, promptTokens }).join("")))
    const idOf = (name: string) => readReply(reply).calls.find((call) => call.name === name).id
    return (name: string, text: string, tool = name) =>
      fitStoredResult(window, { session, id: idOf(name), tool }, text, text.length / 4)
  }

  test("one that would bring a compaction is cut, and one that fits is not", async () => {
    const fit = await afterReply(3000, "read", "shell")
    expect(await fit("read", read(1000))).toBeUndefined()
    expect(3000 + (read(1000).length + (await fit("shell", log(1500)))!.length) / 4).toBeWithin(20_000, 22_938)
  })

  test("one for another tool's code stays whole, and so does one in a session that is due for compaction", async () => {
    const fit = await afterReply(12_000, "execute")
    expect(await fit("execute", log(1800), "github_issues")).toBeUndefined()
    expect(await fit("execute", log(1800))).toContain("are left out")
    expect(await (await afterReply(21_000, "shell"))("shell", log(1800))).toBeUndefined()
  })
})
