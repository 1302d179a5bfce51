import { expect, test } from "bun:test"
import fs from "node:fs"
import path from "node:path"
import { inOrder, type ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { allTargets, play, playIn, sharedSandboxFor } from "../support/builds"
import { call, inDialect, permissionConfig } from "../support/dialect"
import { eachTarget } from "../support/each-target"
import { withTracker } from "../support/tracker"

const asText = (name: string, args: object): ScriptedReply => ({
  text: `<tool_call>${JSON.stringify({ name, arguments: args })}</tool_call>`,
})
/** The same write as a repaired call and as a recovered one. */
const writes = (file: string) => [
  call("write_file", { file_name: file, text: "x" }),
  asText("write", { filePath: file, content: "x" }),
]

eachTarget(allTargets, (target) => {
  test.each([{}, { excludeProviders: ["local"] }])(
    "deny rules see the repaired call, with options %j",
    async (options) => {
      const box = sharedSandboxFor(target)
      const outside = path.join(box.root, "outside.txt")
      const config = permissionConfig(target, [
        ["edit", "*", "allow"],
        ["edit", "*secret*", "deny"],
        ["bash", "*", "allow"],
        ["bash", "touch *", "deny"],
        ["external_directory", "*", "deny"],
      ])
      const inHook = [
        call("write", { file_name: "secret.txt", text: "x" }),
        call("write", { file_name: outside, text: "x" }),
        call("bash", { cmd: ["touch", "touched"] }),
        call("bash", { cmd: "echo x > outside.txt", cwd: box.root }),
      ]
      const touch = asText("bash", { command: "touch touched" })
      const inStream = [...writes("secret.txt"), ...writes(outside), touch]
      const denied = [...inHook, ...("excludeProviders" in options ? [] : inStream)]
      // A command that is written as text runs only when it is sent again.
      const sent = denied.flatMap((each) => (each === touch ? [touch, touch] : [each]))
      const turns = inDialect(target, [...sent, call("write", { file_name: "open.txt", text: "x" })])
      try {
        const { files, results } = await playIn(box, target, { config, options, turns })
        expect([files, fs.existsSync(outside)]).toEqual([{ "open.txt": "x" }, false])
        expect(results.map((result) => /rule which prevents|permission/i.test(result))).toEqual([
          ...denied.map(() => true),
          false,
        ])
      } finally {
        box.remove()
      }
    },
  )

  test.each([0, 1])("an ask rule stops write %d, which nobody is there to allow", async (index) => {
    const turns = inDialect(target, [writes("a.txt")[index]])
    const { files, stdout, stderr, log } = await play(target, {
      config: permissionConfig(target, [["edit", "*", "ask"]]),
      turns,
    })
    expect(log).toContain("repaired tool=write")
    expect(stdout + stderr).toMatch(/permission requested/i)
    expect(files).toEqual({})
  })

  test("the model is not pushed to try a denied edit again", async () => {
    const config = permissionConfig(target, [["edit", "*secret*", "deny"]])
    const turns = inDialect(target, [call("write", { filePath: "secret.txt", content: "x" })])
    const { requests, results } = await play(target, { config, turns })
    expect([requests.length, results]).toEqual([2, [expect.stringMatching(/rule which prevents|permission/i)]])
  })

  test("no name and no markup reaches a tool that is switched off", async () => {
    const turns = inDialect(target, writes("a.txt"))
    const { files, results } = await play(target, { config: permissionConfig(target, [["edit", "*", "deny"]]), turns })
    expect([files, results]).toEqual([{}, [expect.stringContaining("There is no tool named")]])
  })

  test("an MCP server's tool is repaired from its own schema", async () => {
    const name = "tracker_find_issues"
    const turns = [
      call("tracker.find_issues", "{q: 'crash', max_results: '5', labels: 'bug',}"),
      call(name, { query: "as it is" }),
      call(name, { query: "mismatch", maxResults: "many" }),
      call(name, '{"query": "cut'),
      { ...call(name, { query: "cut" }), finish: "length" },
    ]
    const results = (await play(target, withTracker(target, inOrder(turns)))).results.slice(-5)
    expect(results.slice(0, 2)).toEqual([
      'got {"query":"crash","maxResults":5,"labels":["bug"]}',
      'got {"query":"as it is"}',
    ])
    expect(results[2]).toContain("many")
    for (const result of results.slice(3)) expect(result).toMatch(/^(?!got).*cut off/)
  })
})
