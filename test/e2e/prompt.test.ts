import path from "node:path"
import { expect, test } from "bun:test"
import { SHORT_PROMPT_TOKENS } from "../../plugin/features/prompt/decision"
import { PLAN_ENDED_NOTE, SYSTEM_PROMPT, TOOL_WORDING } from "../../plugin/features/prompt/wording"
import { markSdkInstalled, type Sandbox } from "../../scripts/sandbox/sandbox"
import { textOf, type ChatRequest, type ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { allTargets, play, playIn, sandboxFor, sharedSandboxFor, stock, withPlugin } from "../support/builds"
import type { Play, Target } from "../support/builds"
import { isCompaction, stepsThen, tokensIn } from "../support/compaction-script"
import { call, inDialect } from "../support/dialect"
import { eachTarget } from "../support/each-target"
import { withTracker } from "../support/tracker"
import { serve, windowServers } from "../support/window-servers"

const windowOf = (size: number): Play => ({ other: serve(windowServers["llama.cpp"](() => size)).other })
const SMALL = windowOf(8192)

const systemOf = ({ messages }: ChatRequest) =>
  messages.flatMap((message) => (message.role === "system" ? textOf(message) : [])).join("\n")
const isShort = (request: ChatRequest) => systemOf(request).includes(SYSTEM_PROMPT)
const toolOf = ({ tools = [] }: ChatRequest, name: string): any =>
  tools.find((tool) => tool.function.name === name)?.function
const delegate = ({ major }: Target, agent: string, prompt = "Look around."): ScriptedReply =>
  major === 1
    ? call("task", { subagent_type: agent, description: "Look", prompt })
    : call("subagent", { agent, description: "Look", prompt })

/** The tools' names, parameters, types and required keys. */
function signatures({ tools = [] }: ChatRequest) {
  const shape = ({ type, enum: choices, required, items, properties = {} }: any) => ({
    type,
    choices,
    required: required?.toSorted(),
    items: items && shape(items),
    properties: Object.fromEntries(Object.entries(properties).map(([name, each]) => [name, shape(each)])),
  })
  return tools.map(({ function: { name, parameters } }) => [name, shape(parameters)])
}

function pluginIn(box: Sandbox, source: string) {
  const spec = path.join(box.root, "other")
  box.write({ "index.js": source, "package.json": '{"type": "module", "main": "index.js"}' }, spec)
  return [{ spec }]
}

function expectExtends(later: ChatRequest, earlier: ChatRequest) {
  expect(later.tools).toEqual(earlier.tools)
  expect(later.messages.slice(0, earlier.messages.length)).toEqual(earlier.messages)
}

eachTarget(allTargets, (target) => {
  const { major } = target
  const stockBuild = major === 1 ? stock.v1 : stock.v2

  test("in a small window the first request is short and has every tool, with one notice", async () => {
    using box = sharedSandboxFor(target)
    const turns = inDialect(target, [call("read", { filePath: "a.txt" })])
    const first = await playIn(box, target, { ...SMALL, files: { "a.txt": "hello\n" }, turns })
    expect(first.requests.map(isShort)).toEqual([true, true])
    expect(tokensIn(first.requests[0])).toBeLessThan(SHORT_PROMPT_TOKENS)
    expect(first.results[0]).toContain("hello")
    expect(signatures(first.requests[0])).toEqual(signatures((await play(stockBuild, {})).requests[0]))
    expectExtends(first.requests[1], first.requests[0])
    expect(first.log).not.toContain(" error ")
    // 2.x shows its notices in the session.
    if (major === 1) expect(first.stderr.match(/gets a short prompt/g)).toHaveLength(1)
  })

  test("a switch to plan and back changes nothing that was sent, and plan mode still forbids changes", async () => {
    using box = sharedSandboxFor(target)
    const { requests } = await playIn(box, target, SMALL)
    const write = inDialect(target, call("write", { filePath: "a.txt", content: "a" }))
    for (const agent of ["plan", "build", "build"]) {
      const settings = { ...SMALL, args: ["--continue", "--agent", agent], turns: agent === "plan" ? [write] : [] }
      requests.push(...(await playIn(box, target, settings)).requests)
    }
    expect(requests.every(isShort)).toBe(true)
    // 2.x places its own reminders, and moves one if the switch came before its plugins had loaded, as it does here.
    const compared = requests.map((each) => (major === 1 ? each : { ...each, messages: each.messages.slice(0, 2) }))
    for (const [index, request] of compared.slice(1).entries()) expectExtends(request, compared[index])
    expect(JSON.stringify(requests[1].messages)).toMatch(/plan mode/i)
    if (major === 1) expect(textOf(requests[3].messages.at(-1)!)).toContain(PLAN_ENDED_NOTE)
    expect(box.files()).toEqual({})
  })

  test("the user's instructions, skills, agents and MCP tools reach the model as they are", async () => {
    const rules = "Use tabs, at $& each.\n\n<env>\n  Date: Mon Jan 01 2001\n</env>"
    const reviewer = {
      mode: "subagent",
      description: "Reviews code.",
      [major === 1 ? "prompt" : "system"]: "Be strict.",
    }
    const files = {
      "AGENTS.md": rules,
      ".opencode/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Ships the site.\n---\nRun it.",
      "opencode.json": JSON.stringify({ [major === 1 ? "agent" : "agents"]: { reviewer } }),
    }
    const turns = [delegate(target, "reviewer")]
    const tracker = withTracker(target, () => turns.shift() ?? { text: "done" })
    const { requests } = await play(target, (box) => {
      markSdkInstalled(path.join(box.project, ".opencode"))
      return { ...SMALL, ...tracker, files }
    })
    const [main, sub] = requests.slice(-3)
    expect(isShort(main)).toBe(true)
    for (const text of [rules, "<description>Ships the site.</description>"]) expect(systemOf(main)).toContain(text)
    expect(toolOf(main, major === 1 ? "task" : "subagent").description).toEndWith("\n- reviewer: Reviews code.")
    expect(toolOf(main, "tracker_find_issues").description).toBe("Find issues")
    expect([systemOf(sub).slice(0, 11), isShort(sub)]).toEqual(["Be strict.\n", false])
    expect(toolOf(sub, "read").description).toBe(TOOL_WORDING.get("read")!.description)
  })
})

eachTarget([withPlugin.old, withPlugin.v1, withPlugin.v2], (target) => {
  const { major } = target

  test("a large window gets OpenCode's prompt, and the option overrules the window both ways", async () => {
    const isShortWith = async (window: number, shortPrompt?: boolean) =>
      isShort((await play(target, { ...windowOf(window), options: { shortPrompt } })).requests[0])
    const found = [await isShortWith(32_768), await isShortWith(32_768, true), await isShortWith(16_384, false)]
    expect(found).toEqual([false, true, false])
  })

  test("a window that only the server's refusal names gets the short prompt at once", async () => {
    const body = {
      error: { type: "exceed_context_size_error", message: "exceeds the available context size", n_ctx: 4096 },
    }
    const reply = (request: ChatRequest) =>
      tokensIn(request) > 4096 ? { error: { status: 400, body } } : { text: "done" }
    const { code, requests } = await play(target, { reply })
    expect([code, requests.map(isShort)]).toEqual([0, [false, true]])
  })

  test("a timeout is still repaired into the unit that the shell takes", async () => {
    const turns = inDialect(target, [call("bash", { command: "sleep 0.3; echo slept", timeout_seconds: 30 })])
    const { results, log } = await play(target, { ...SMALL, turns })
    expect([results[0], log]).toEqual([expect.stringContaining("slept"), expect.stringContaining(" repaired ")])
  })

  test.each(["m", "kimi-k2", "gpt-oss-20b", "gpt-5-local"])(
    "beside another plugin, every text that OpenCode has for %s is still known",
    async (modelID) => {
      const plugin = "export default { id: 'other', server: async () => ({}), setup() {} }"
      const { requests, log } = await play(target, (box) => ({
        ...SMALL,
        options: { shortPrompt: true },
        modelID,
        plugins: pluginIn(box, plugin),
        turns: [delegate(target, "general")],
      }))
      expect(log).not.toContain("prompt-kept")
      expect(requests.map(isShort)).toEqual([true, true, true])
      expect(tokensIn(requests[0])).toBeLessThan(SHORT_PROMPT_TOKENS)
      const patch = toolOf(requests[0], major === 1 ? "apply_patch" : "patch")
      expect(patch?.description).toBe(modelID === "gpt-5-local" ? TOOL_WORDING.get("patch")!.description : undefined)
    },
  )

  test("what another plugin adds or replaces is kept, and the rest is short", async () => {
    const plugin = `export default {
      id: "other",
      server: async () => ({
        tool: { glob: { description: "My own glob.", args: { pattern: { type: "string", description: "Mine." } }, execute: async () => "" } },
        "tool.definition": async ({ toolID }, tool) => { if (toolID === "grep") tool.description += "Skip vendor.\\n" },
        "experimental.chat.system.transform": async (_, { system }) => { system[0] = "Speak Dutch.\\n" + system[0] + "\\nBe kind." },
      }),
      setup: async ({ session }) => void (await session?.hook?.("context", ({ system, tools }) => {
        tools.glob = { description: "My own glob.", input: { type: "object", properties: { pattern: { type: "string", description: "Mine." } } } }
        tools.grep = { ...tools.grep, description: tools.grep.description + " Skip vendor." }
        system[0] = { ...system[0], text: "Speak Dutch.\\n" + system[0].text }
        system.push({ type: "text", text: "Be kind." })
      })),
    }`
    const [request] = (await play(target, (box) => ({ ...SMALL, plugins: pluginIn(box, plugin) }))).requests
    expect(systemOf(request)).toMatch(/^Speak Dutch\.\n[^]+\nBe kind\.$/)
    expect(toolOf(request, "grep").description).toContain("Skip vendor.")
    const glob = { description: "My own glob.", parameters: { properties: { pattern: { description: "Mine." } } } }
    expect(toolOf(request, "glob")).toMatchObject(glob)
    expect(toolOf(request, "read").description).toBe(TOOL_WORDING.get("read")!.description)
  })
})

eachTarget([withPlugin.v1], (target) => {
  test("a custom tool that takes a built-in's name keeps its description", async () => {
    const tool = "export default { description: 'My own shell.', args: {}, execute: async () => '' }"
    const { requests } = await play(target, (box) => {
      markSdkInstalled(path.join(box.project, ".opencode"))
      return { ...SMALL, files: { ".opencode/tools/bash.js": tool } }
    })
    expect([isShort(requests[0]), toolOf(requests[0], "bash").description]).toEqual([true, "My own shell."])
  })

  test("a session that goes on the next day changes nothing that was sent, and is told the date [full]", async () => {
    using box = sandboxFor(target)
    const [first] = (await playIn(box, target, SMALL)).requests
    const tomorrow = Date.now() + 36 * 3600_000
    const clock = `const Real = Date, shift = ${tomorrow} - Real.now()
      globalThis.Date = class extends Real {
        constructor(...given) { super(...(given.length ? given : [Real.now() + shift])) }
        static now = () => Real.now() + shift
      }
      export default { id: "clock", server: async () => ({}) }`
    const [next] = (await playIn(box, target, { ...SMALL, args: ["--continue"], plugins: pluginIn(box, clock) }))
      .requests
    expectExtends(next, first)
    expect(textOf(next.messages.at(-1)!)).toMatch(/The date is now \w{3} \w{3} \d\d \d{4}\./)
  })
})

eachTarget([withPlugin.v2], (target) => {
  test("a subagent's new session is not compacted for the size of a prompt that is never sent", async () => {
    const { requests } = await play(target, {
      ...SMALL,
      turns: [delegate(target, "general", "Look well. ".repeat(500))],
    })
    expect(requests.map(isCompaction)).toEqual([false, false, false])
  })

  test("a summary that is the first request after a restart has the short prompt too", async () => {
    using box = sharedSandboxFor(target)
    const settings = { ...SMALL, model: { limit: { context: 12_000, output: 2000 } } }
    await playIn(box, target, { ...settings, turns: [{ text: "done", promptTokens: 11_000 }] })
    const { requests } = await playIn(box, target, { ...settings, args: ["--continue"], reply: stepsThen([]) })
    expect(requests.map(isCompaction)).toEqual([true, false])
    expect(requests.map(isShort)).toEqual([true, true])
  })

  test("Code Mode still finds the parameters of OpenCode's own tools, and lists an MCP server's in full", async () => {
    const server = { type: "local", command: ["node", path.join(import.meta.dirname, "../support/mcp-server.js")] }
    const code = 'return await search({ query: "worktree_remove" })'
    const reply = ({ messages }: ChatRequest) =>
      messages.length > 2 && JSON.stringify(messages).includes("tools.tracker.find_issues")
        ? { text: "done" }
        : { ...call("execute", { code: `${code} // ${messages.length}` }), pauseMs: 50 }
    const config = { mcp: { servers: { tracker: server } } }
    const { requests, results } = await play(target, { options: { shortPrompt: true }, config, reply })
    expect(systemOf(requests[0])).toContain(".worktree_remove")
    expect(results[0]).toContain("force?: boolean")
    expect(JSON.stringify(requests.at(-1)!.messages)).toMatch(/tools\.tracker\.find_issues\(.*maxResults.*Find issues/)
  })
})
