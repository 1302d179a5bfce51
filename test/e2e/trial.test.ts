import { describe, expect, test } from "bun:test"
import { execFile } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { SYSTEM_PROMPT } from "../../plugin/features/prompt/wording"
import {
  startScriptedModel,
  textOf,
  toolResults,
  type ChatRequest,
  type Script,
} from "../../scripts/sandbox/scripted-model"
import { patched, repository, stock } from "../support/builds"
import { eachTarget } from "../support/each-target"

/** The real command, on Node. */
function toolmend(args: string[], env: object = {}) {
  const command = [path.join(repository, "scripts/toolmend.js"), "trial", ...args]
  const { promise, resolve } = Promise.withResolvers<{ code: unknown; stdout: string; stderr: string }>()
  const child = execFile("node", command, { env: { ...process.env, ...env } }, (error, stdout, stderr) =>
    resolve({ code: error?.code ?? 0, stdout, stderr }),
  )
  return Object.assign(promise, { interrupt: () => child.kill("SIGINT") })
}

async function trial(reply: Script["reply"], args: string[], executable = stock.v1.executable) {
  const model = await startScriptedModel({ reply })
  try {
    const exit = await toolmend([model.baseURL, "org/model:1b", "--opencode", executable, ...args])
    return { ...exit, requests: model.requests as (ChatRequest & { seed: number })[] }
  } finally {
    model.close()
  }
}

eachTarget([stock.v1, stock.v2], ({ executable, major }) => {
  const pathKey = major === 1 ? "filePath" : "path"
  // 2.x offers these two wherever it offers edit and read.
  const companions = major === 1 ? [] : ["opencode_worktree_remove", "skill"]
  const offered = ({ tools = [] }: ChatRequest) =>
    tools
      .map((tool) => tool.function.name)
      .filter((name) => !companions.includes(name))
      .sort()

  test("a model that misnames a key loops on stock and finishes with toolmend, under the same seeds and prompt [full]", async () => {
    const call = { name: "write", args: { [pathKey]: "pattern.py", fileContent: 'DIGITS = r"\\d+"' } }
    const reply = (request: ChatRequest) =>
      /^(Wrote|Created)/m.test(toolResults(request).join("\n")) ? { text: "done" } : { calls: [call] }
    const { code, stdout, requests } = await trial(reply, ["--tasks", "escapes", "--turns", "3"], executable)
    expect(stdout).toMatch(/^1\/2 +stock +seed 1 +escapes +not finished +failed calls 3\/3, turns 3, out of turns/m)
    expect(stdout).toMatch(/Tasks finished +0 of 1 +1 of 1\n.*\nFailed calls +3 of 3 +0 of 1\nTurns +3 +2\n/)
    expect(requests.map(({ seed }) => seed)).toEqual([1000, 1001, 1002, 1000, 1001])
    expect(requests[3].messages).toEqual(requests[0].messages)
    expect(textOf(requests[0].messages.at(-1)!)).toBe('Create the file pattern.py with the content: DIGITS = r"\\d+"')
    expect(requests[0].model).toBe("org/model:1b")
    expect(offered(requests[0])).toEqual(["edit", "glob", "grep", "read", "write"])
    expect(code).toBe(0)
  })

  test("the model gets no shell, no network and nothing outside the project's own files [full]", async () => {
    const directory = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-trial-"))
    const calls = [
      { name: major === 1 ? "bash" : "shell", args: { command: `touch ${directory}/ran`, description: "touch" } },
      { name: "webfetch", args: {} },
      ...[`${directory}/outside.txt`, ".opencode/note.txt", ".git/note.txt", "opencode.json"].map((file) => ({
        name: "write",
        args: { [pathKey]: file, content: "{}" },
      })),
    ]
    const reply = (request: ChatRequest) => (toolResults(request).length ? { text: "done" } : { calls })
    const args = ["--tasks", "create", "--short", "--json", "--max-tokens", "99", "--save", directory]
    const { stdout, requests } = await trial(reply, args, executable)
    const written = fs.readdirSync(directory).sort()
    const record = fs.readFileSync(path.join(directory, "create-stock-1.json"), "utf8")
    fs.rmSync(directory, { recursive: true })

    const totals = {
      attempts: 1,
      finished: 0,
      damagedFiles: 0,
      endedEarly: 1,
      calls: 6,
      failedCalls: 6,
      turns: 2,
      stopped: 0,
    }
    expect(JSON.parse(stdout).totals).toEqual({ stock: totals, toolmend: totals })
    expect(written).toEqual(["create-stock-1.json", "create-toolmend-1.json"])
    expect(JSON.parse(record).exchanges[0].reply).toContain("data: [DONE]")
    const isShort = requests.map(({ messages }) => textOf(messages[0]).startsWith(SYSTEM_PROMPT))
    expect(isShort).toEqual([false, false, true, true])
    for (const request of requests) {
      expect(offered(request)).toEqual(["edit", "read", "write"])
      expect(request.max_tokens ?? request.max_completion_tokens).toBe(99)
    }
  })
})

test("the sides take turns, and an overwritten file counts as damaged [full]", async () => {
  const calls = [{ name: "write", args: { filePath: "shopping.txt", content: "milk\n" } }]
  const reply = (request: ChatRequest) => (toolResults(request).length ? { text: "done" } : { calls })
  const { stdout } = await trial(reply, ["--tasks", "append", "--seeds", "2", "--json"])
  const { runs, totals } = JSON.parse(stdout)
  expect(runs.map(({ side, seed }) => `${side} ${seed}`)).toEqual(["stock 1", "toolmend 1", "toolmend 2", "stock 2"])
  expect(totals.stock).toMatchObject({ finished: 0, damagedFiles: 2, endedEarly: 0 })
})

test("a window too small for OpenCode's own prompt is a result, and toolmend finishes in it", async () => {
  const calls = [{ name: "write", args: { filePath: "pattern.py", content: 'DIGITS = r"\\d+"' } }]
  const message = "the request exceeds the available context size"
  const error = { status: 400, body: { error: { type: "exceed_context_size_error", message, n_ctx: 3000 } } }
  const reply = (request: ChatRequest) => {
    if (JSON.stringify(request).length / 4 > 3000) return { error }
    return toolResults(request).length || !request.tools ? { text: "done" } : { calls }
  }
  const { stdout } = await trial(reply, ["--tasks", "escapes", "--turns", "3", "--short"])
  expect(stdout).toMatch(/Tasks finished +0 of 1 +1 of 1\n/)
})

describe("a set-up that does not work is one line, and no score:", () => {
  test("a server that refuses", async () => {
    const error = { status: 404, body: { error: { message: "no such model" } } }
    const { code, stderr } = await trial(() => ({ error }), [])
    expect([code, stderr]).toEqual([2, expect.stringMatching(/^toolmend: the server answered 404\..*no such model\n$/)])
  })

  test("a server that does not accept the key, which it got from the environment [full]", async () => {
    const keys: (string | null)[] = []
    using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch(request) {
        keys.push(request.headers.get("authorization"))
        return Response.json({ error: { message: "wrong key" } }, { status: 401 })
      },
    })
    const args = [`${server.url.origin}/v1`, "m", "--opencode", stock.v1.executable]
    const { stderr } = await toolmend(args, { TOOLMEND_API_KEY: "test-key" })
    expect(stderr).toStartWith("toolmend: the server answered 401.")
    expect(keys).toEqual(["Bearer test-key"])
  })

  test("a server that has stopped [full]", async () => {
    const model = await startScriptedModel({ reply: () => ({}) })
    model.close()
    const { stderr } = await toolmend([model.baseURL, "m", "--opencode", stock.v1.executable])
    expect(stderr).toBe(`toolmend: cannot reach ${model.baseURL} (ECONNREFUSED). Is the server running?\n`)
  })

  test("a patched build, which has no stock side [full]", async () => {
    const { stderr } = await trial(() => ({ text: "done" }), [], patched.alone.executable)
    expect(stderr).toContain("has toolmend's patches")
  })
})

test("an interrupted trial ends OpenCode and leaves no sandbox", async () => {
  const temporary = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-trial-"))
  const asked = Promise.withResolvers<void>()
  const model = await startScriptedModel({ reply: () => new Promise(() => asked.resolve()) })
  const exit = toolmend([model.baseURL, "m", "--opencode", stock.v1.executable], { TMPDIR: temporary })
  await asked.promise
  exit.interrupt()
  const { stderr } = await exit
  model.close()
  const left = fs.readdirSync(temporary).filter((name) => name.startsWith("toolmend-"))
  fs.rmSync(temporary, { recursive: true })
  expect([stderr, left]).toEqual(["toolmend: the trial was interrupted.\n", []])
})
