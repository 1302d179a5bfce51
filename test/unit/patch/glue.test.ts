import { expect, test } from "bun:test"
import fs from "node:fs"
import path from "node:path"
import { eventsOf } from "../../../scripts/sandbox/scripted-model"
import { repository } from "../../support/builds"
import { cases, turnOf, type Case } from "../../support/cases"
import { temporaryCheckouts } from "../../support/checkouts"
import { readReply } from "../../support/mend"
import { standIn } from "../../support/stand-in"
import { requestOffering } from "../../support/tools"

const checkoutOf = temporaryCheckouts()

/** The stand-in with patches applied. What runs is the copy in the tree, not plugin/. */
function patchedTree(only: string) {
  const tree = checkoutOf({ ...standIn, ".opencode/toolmend.json": '{ "log": false }' })
  tree.patch("apply", "--only", only)
  fs.symlinkSync(path.join(repository, "node_modules"), tree.at("node_modules"))
  const load = (name: string) => import(tree.at(`packages/opencode/src/${name}.ts`))
  const logged: any[] = []
  const client = { app: { log: async ({ body }) => logged.push(body) }, tui: { showToast: async () => {} } }

  async function start(config: object, external: unknown[] = []) {
    const input = { client, directory: tree.root, worktree: tree.root }
    const hooks = await (await load("plugin/index")).startPlugins(input, external, config)
    const trigger = async (name: string, ...args: unknown[]) => {
      for (const set of hooks) await set[name]?.(...args)
    }
    return { hooks, trigger }
  }
  return { ...tree, load, start, logged }
}

test("patches 1 and 2 explain an invalid write, path first", async () => {
  const tree = patchedTree("1,2")
  const [{ wrap }, { Parameters }] = [await tree.load("tool/tool"), await tree.load("tool/write")]
  const detail = (args: object, own = {}) =>
    wrap({ parameters: Parameters, decode: () => `decoder ${"x".repeat(5000)}`, ...own }).execute(args).detail

  expect(Object.keys(Parameters)).toEqual(["filePath", "content"])
  expect(detail({ fileContent: "hi", path: "a" })).toMatch(/did you mean "filePath".*did you mean "content"/)
  expect(detail({})).toStartWith("no arguments arrived")
  expect(detail({}, { formatValidationError: () => "own" })).toBe("own")
  expect(detail({ a: 1 }, { jsonSchema: { required: ["other"] } })).toContain('"other"')
  expect(detail({ filePath: "a", content: "b" })).toMatch(/^decoder x{1,500}\.\.\.$/)
  expect(detail({}, { parameters: undefined })).toStartWith("decoder")
  const nested = { decode: () => 'SchemaError(Missing key\n  at ["todos"][0]["status"])' }
  expect(detail({}, nested)).toEndWith('.\nThe first problem is at ["todos"][0]["status"]')
})

test("patch 3 fills in a missing limit, and no other", async () => {
  const { describeModel } = await patchedTree("3").load("provider/provider")
  expect(describeModel({})).toEqual({ price: { output: 0 }, limit: { context: 128000, input: 80000, output: 32000 } })
  expect(describeModel({ context: 9000, output: 500 }).limit).toEqual({ context: 9000, output: 500 })
  expect(describeModel({ context: 0 }).limit.context).toBe(0)
})

test("patch 4 gives every case its outcome, through the fetch that an external plugin set", async () => {
  const options: any = { baseURL: "http://127.0.0.1/v1" }
  let current: Case
  const server = async () =>
    new Response(eventsOf(turnOf(current)).join(""), { headers: { "content-type": "text/event-stream" } })
  const external = () => ({ config: () => void (options.fetch = server) })
  const { trigger } = await patchedTree("4").start({ provider: { local: { options } } }, [external])

  for (current of cases) {
    const { id: sessionID, expect: expected } = current
    const request = { headers: { "x-session-id": sessionID }, body: JSON.stringify(requestOffering()) }
    const reply = readReply(await (await options.fetch(`${options.baseURL}/chat/completions`, request)).text())
    const runs: object[] = []
    let refusal = ""
    for (const { id: callID, name: tool, arguments: text } of reply.calls) {
      const args = JSON.parse(text || "{}")
      await trigger("tool.execute.before", { tool, sessionID, callID }, { args }).then(
        () => runs.push({ tool, args }),
        (error) => (refusal += error.message),
      )
    }
    // A valid call goes through as it came, with any keys that the tool ignores.
    const wanted = expected.outcome === "run" ? expected.calls : []
    expect(runs, sessionID)[current.kind === "valid-odd" ? "toMatchObject" : "toEqual"](wanted)
    expect(refusal !== "", sessionID).toBe(expected.outcome === "refuse")
    for (const word of "mentions" in expected ? expected.mentions : []) expect(refusal, sessionID).toContain(word)
  }
})

test("patches 4 to 6 are mounted after the external plugins, in series order", async () => {
  const { hooks } = await patchedTree("6,5,4").start({}, [() => ({ external: true })])
  const marks = ["external", "tool.definition", "experimental.session.compacting", "tool.execute.after"]
  expect(hooks.map((set) => marks.find((name) => name in set))).toEqual(marks)
})

test("a feature that fails to mount is logged, and the others still start", async () => {
  const tree = patchedTree("4,6")
  tree.edit("src/toolmend/hosts/v1/calls.ts", () => 'export const calls = () => { throw new Error("broken") }')
  const { hooks } = await tree.start({})
  expect(hooks).toEqual([{}, expect.objectContaining({ "tool.execute.after": expect.any(Function) })])
  expect(tree.logged).toMatchObject([{ level: "error", message: "failed to load mend-tool-calls: Error: broken" }])
})
