import { expect, test } from "bun:test"
import { toolResults, type ChatRequest, type ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { allTargets, sharedSandboxFor, withPlugin } from "../support/builds"
import { at, isCompaction, playContext, stepsThen, tokensIn } from "../support/compaction-script"
import { call, inDialect } from "../support/dialect"
import { eachTarget } from "../support/each-target"
import { withTracker } from "../support/tracker"
import { serve, windowServers } from "../support/window-servers"

// In a timeline, a dot is a step of the agent and a C is a request for a summary.

const TASK = "Rename ZEBRA to OKAPI."
const GOOD: ScriptedReply = { text: "## Objective\n- Rename something." }
const MARKUP = "<tool_call>\n<function=bash>\n<parameter=command>\nls\n</parameter>\n</function>\n</tool_call>"

const rows = (name: string) =>
  Array.from({ length: 700 }, (_, n) => `export const ${name}_${n} = compute("${name}", ${n}, ${n % 97}) // row ${n}\n`)
const files = { "big.ts": rows("big").join(""), "two.ts": rows("two").join("") }
const llamaCpp = (window: number) => serve(windowServers["llama.cpp"](() => window))
const conversationOf = ({ messages }: ChatRequest) => JSON.stringify(messages.filter(({ role }) => role !== "system"))

/** A server that counts each prompt, and refuses one that does not fit. */
function within(window: number, reply: (request: ChatRequest) => ScriptedReply) {
  return (request: ChatRequest): ScriptedReply => {
    const promptTokens = tokensIn(request)
    if (promptTokens <= window) return { ...reply(request), promptTokens }
    const error = { message: "exceeds the available context size", n_ctx: window, n_prompt_tokens: promptTokens }
    return { error: { status: 400, body: { error } } }
  }
}

eachTarget(allTargets, (target) => {
  const read = (filePath: string) => inDialect(target, { name: "read", args: { filePath } })

  test("no bad summary replaces the history, and the user's request outlasts four compactions", async () => {
    const bad = [{ reasoning: "The user wants a summary." }, { text: MARKUP }, inDialect(target, call("bash", {}))]
    const summaries = bad.flatMap((turn) => [turn, GOOD])
    const steps = Array.from({ length: 4 }, () => [at(9000), at(24_000)]).flat()
    const reply = stepsThen(steps, undefined, () => summaries.shift() ?? {})
    const run = await playContext(target, { ...llamaCpp(32_768), prompt: TASK, reply })
    expect([run.timeline, run.code]).toEqual(["..CC..CC..CC..CCC.", 0])
    for (const request of run.requests.filter((each) => !isCompaction(each))) {
      expect(conversationOf(request)).toContain(TASK)
      expect(conversationOf(request)).not.toContain("<tool_call>")
    }
    // The last summary never came, so the one before it is in the excerpt.
    expect(conversationOf(run.requests.at(-1)!)).toMatch(/Rename something.*You used glob/)
    expect(run.notices).toEqual([expect.stringContaining("wrote no usable summary")])
  })

  test("a finished turn stays finished, and a subagent hands back its answer", async () => {
    const [name, key] = target.major === 1 ? ["task", "subagent_type"] : ["subagent", "agent"]
    const delegate = call(name, { description: "Look", prompt: "Look around.", [key]: "general" })
    const answer = (text: string) => ({ text, promptTokens: 24_000 })
    const unasked = inDialect(target, call("write", { filePath: "unasked.txt", content: "x" }))
    const reply = stepsThen([delegate, answer("It is LEMUR."), answer("The subagent found it."), unasked])
    const run = await playContext(target, { ...llamaCpp(32_768), reply })
    expect([run.timeline, run.files, run.results]).toEqual(["...", {}, [expect.stringContaining("It is LEMUR.")]])
  })

  test.each([
    [8192, ["big.ts"]],
    [16_384, ["big.ts"]],
    [32_768, ["big.ts", "two.ts"]],
  ])("in a window of %d, reading %j takes one step", async (window, names) => {
    const reply = within(window, stepsThen([{ calls: names.map((name) => read(name)) }]))
    const run = await playContext(target, { ...llamaCpp(window), files, reply })
    expect([run.timeline, run.code, run.results.length]).toEqual(["..", 0, names.length])
    for (const result of run.results) expect(result).toMatch(/\n1: export const \w+_0 [^]*(?:_699 |Use offset=\d+)/)
    expect(tokensIn(run.requests[1])).toBeWithin(window / 2, window - 1024)
    expect(run.notices.filter((notice) => !notice.includes("short prompt"))).toEqual([])
  })
})

eachTarget([withPlugin.v1, withPlugin.v2], (target) => {
  /** Reads two lines from where the latest result says that its rest is. */
  function readOn(request: ChatRequest): ScriptedReply {
    const [, filePath, offset] = /saved in (.*)\n.*offset=(\d+)/.exec(toolResults(request).at(-1)!) ?? []
    return inDialect(target, call("read", { filePath, offset: Number(offset), limit: 2 }))
  }

  test("a command's output keeps its end, and the rest can be read without a permission", async () => {
    const command = inDialect(target, call("bash", { command: "cat big.ts; echo FAILED", description: "Print" }))
    const run = await playContext(target, {
      ...llamaCpp(8192),
      files,
      reply: within(8192, stepsThen([command, readOn])),
    })
    const [shown, rest] = run.results
    const lastShown = Number(/row (\d+)\n\n\[Lines/.exec(shown)![1])
    expect([run.timeline, shown.trimEnd().endsWith("FAILED")]).toEqual(["...", true])
    expect(rest).toContain(`${lastShown + 2}: ${rows("big")[lastShown + 1]}`)
  })

  test("an MCP result that is one long line of CJK text is cut, and saved in lines that read shows whole", async () => {
    // The tool answers with its arguments. The usage is scripted as if only the result were large.
    const search = { ...call("tracker_find_issues", { query: "这是很长的一行".repeat(2300) }), promptTokens: 2000 }
    const play = withTracker(target, stepsThen([search, readOn]))
    const run = await playContext(target, { ...llamaCpp(28_000), ...play, options: { askAgain: false } })
    const [shown, rest] = run.results.slice(-2)
    expect(shown).toContain("with long lines wrapped")
    expect(rest).toMatch(/\n\d+: [这是很长的一行]{400}\n/)
  })

  test("the user's own /compact is asked again for a bad summary, and gets nothing added", async () => {
    using box = sharedSandboxFor(target)
    const summaries = [{ text: MARKUP }, GOOD]
    const say = (prompt: string, ...args: string[]) =>
      playContext(target, { prompt, args, reply: stepsThen([], undefined, () => summaries.shift()!) }, box)
    await say(TASK)
    expect((await say("/compact", "--continue")).timeline).toBe("CC")
    const conversation = conversationOf((await say("Go on.", "--continue")).requests[0])
    expect(conversation).toContain("Rename something.")
    expect(conversation).not.toMatch(/word for word|<tool_call>/)
  })

  test("a window that only the server's error names costs neither a compaction nor a false alarm", async () => {
    const reply = within(8192, stepsThen([inDialect(target, call("read", { filePath: "big.ts" }))]))
    const run = await playContext(target, { files, reply })
    expect([run.timeline, run.code]).toEqual(["...", 0])
    expect(run.notices.filter((notice) => !notice.includes("short prompt"))).toEqual([])
  })
})
