import { describe, expect, test } from "bun:test"
import fs from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"
import type { ChatRequest, ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { allTargets, play, stock } from "../support/builds"
import { fixture } from "../support/cases"
import { call, inDialect } from "../support/dialect"
import { eachTarget } from "../support/each-target"
import { builtInSchemas } from "../support/tools"

const offered = (request: ChatRequest, name: string) =>
  request.tools!.find((tool) => tool.function.name === name)!.function.parameters
const aliased = call("write", { fileContent: "hi", path: "a.txt" })
const closedByServer: ScriptedReply = { ...call("write", { filePath: "notes.txt", content: "alp" }), finish: "length" }
const toolCall = (fields: object) => ({ tool_calls: [fields] })
const withoutTimes = (log: string) => log.replace(/^\S+ /gm, "")

describe("stock builds have each fault", () => {
  test("1.x", async () => {
    const repeats = Array.from({ length: 8 }, () => call("write", {}))
    const cwd = call("bash", { command: "pwd", cwd: "src" })
    const { requests, results, files } = await play(stock.v1, {
      files: fixture,
      turns: [aliased, cwd, closedByServer, ...repeats],
    })
    expect(results[0]).toContain("Missing key")
    expect(results[1].trim()).toEndWith("project")
    expect(results.slice(3)).toEqual(repeats.map(() => results[0]))
    expect(files).toEqual({ ...fixture, "notes.txt": "alp" })
    expect(offered(requests[0], "write").required).toEqual(["content", "filePath"])
  })

  test("2.x", async () => {
    const turns = inDialect(stock.v2, [
      aliased,
      { text: '<tool_call>{"name": "glob", "arguments": {"pattern": "*"}}</tool_call>' },
    ])
    const { results, files } = await play(stock.v2, { turns })
    expect(results).toEqual([expect.stringContaining("Missing key")])
    expect(files).toEqual({})
  })

  test("the schemas of the unit tests are those that 1.x offers", async () => {
    const { requests } = await play(stock.v1, {})
    const outline = (schema) => [
      schema.type,
      schema.required,
      schema.items && outline(schema.items),
      Object.entries(schema.properties ?? {}).map(([key, member]) => [key, outline(member)]),
    ]
    const names = requests[0].tools!.map((tool) => tool.function.name).filter((name) => name in builtInSchemas)
    expect(names.length).toBeGreaterThan(8)
    for (const name of names) expect(outline(offered(requests[0], name))).toEqual(outline(builtInSchemas[name]))
  })
})

eachTarget(allTargets, (target) => {
  const turnsFor = (turns: ScriptedReply[]) => inDialect(target, turns)
  const pathKey = inDialect(target, "filePath")

  test("repairs, explains and logs, each once", async () => {
    const secret = "s3cret ".repeat(2000)
    const { requests, results, files, log } = await play(target, {
      files: fixture,
      turns: turnsFor([
        call("write", { filePath: "a.txt", fileContent: "hi" }),
        call("write", {}),
        call("edit", { filePath: [1, 2], before: secret, new_strng: {} }),
        closedByServer,
        { ...call("write", { filePath: "notes.txt", content: "alp" }), completionTokens: 32000 },
        call("write", `{"filePath": "b.txt", "content": "${secret}`),
      ]),
    })
    expect(files).toEqual({ ...fixture, "a.txt": "hi" })
    const write = offered(requests[0], "write")
    expect([Object.keys(write.properties!), write.required]).toEqual([
      [pathKey, "content"],
      [pathKey, "content"],
    ])

    expect(results[1]).toContain("The write tool was called with invalid arguments: no arguments arrived")
    expect(results[1]).toContain("Please rewrite the input so it satisfies the expected schema.")
    for (const part of ["oldString", "must be string (got array)", "Received keys", "before", "minimal correct call"]) {
      expect(results[2]).toContain(part)
    }
    expect(results[2]).not.toContain("s3cret")
    for (const result of results.slice(3)) expect(result).toMatch(/cut off.*in parts/)
    expect(JSON.stringify(requests.at(-1)!.messages.slice(-2))).not.toContain("s3cret")

    expect(log).toMatch(/^\d{4}-\d\d-\d\dT[\d:.]+Z loaded\n/)
    expect(withoutTimes(log).match(/^(?:loaded|active|repaired|empty-args|refused|error).*/gm)).toEqual([
      "loaded",
      `active via=${target.plugin ? "plugin" : "patch"}`,
      "repaired tool=write fileContent->content kind=key model=local/m",
      "empty-args tool=write model=local/m",
      "refused tool=edit kind=missing model=local/m",
      ...Array(3).fill("refused tool=write kind=cut-off model=local/m"),
    ])
  })

  test("repairs faults of the stream itself", async () => {
    const write = (name: string) => ({ name: "write", arguments: JSON.stringify({ filePath: name, content: name }) })
    const { files, results } = await play(target, {
      turns: turnsFor([
        { deltas: [toolCall({ index: 0, function: write("no-id") })], finish: "tool_calls" },
        {
          deltas: [
            toolCall({ id: "a", function: write("no-index-1") }),
            toolCall({ id: "b", function: write("no-index-2") }),
          ],
        },
        { deltas: ["c", "d"].map((id) => toolCall({ index: 0, id, function: write(`reused-${id}`) })), finish: "stop" },
        { deltas: [0, 1].map((index) => toolCall({ index, id: "same", function: write(`same-id-${index}`) })) },
        {
          deltas: [
            toolCall({
              index: 3,
              id: "e",
              function: { name: "write", arguments: { filePath: "object", content: "object" } },
            }),
          ],
        },
        { text: "Nothing to call.", finish: "tool_calls" },
        { text: "Nothing to call.", finish: "tool_calls" },
        call("write", { filePath: "asked-for-ever", content: "" }),
      ]),
    })
    const names = ["no-id", "no-index-1", "no-index-2", "object", "reused-c", "reused-d", "same-id-0", "same-id-1"]
    expect(files).toEqual(Object.fromEntries(names.map((name) => [name, name])))
    expect(results).toHaveLength(names.length)
  })

  describe.each([
    ["in the stream", {}],
    ["in the tool hook", { excludeProviders: ["local"] }],
  ])("%s", (_, options) => {
    const isHook = "excludeProviders" in options

    test("repairs arguments, and adds a note only where the history may not show the repair", async () => {
      const { files, results, requests } = await play(target, {
        options,
        files: fixture,
        turns: turnsFor([
          call("write", { file_name: "a.txt", text: "hi" }),
          call("bash", { cmd: "pwd", cwd: "src", timeout: "5000" }),
          call("edit", { file: "notes.txt", search: "beta", replace: "b", replace_all: "true" }),
          call("write", { filePath: "notes.txt", content: "x", append: true }),
          call("read", {}),
          call("read", { filePath: "a.txt" }),
        ]),
      })
      expect(files).toEqual({ ...fixture, "a.txt": "hi", "notes.txt": "alpha\nb\nb\ngamma\n" })
      expect(results[0].includes(`Call write with: ${pathKey}, content`)).toBe(isHook)
      expect(results[1]).toContain("project/src")
      expect(results[3]).toContain("append")
      expect(results[4]).toContain("no arguments arrived")
      expect(results[5]).not.toContain("repaired")
      const shown = requests[1].messages.at(-2)!.tool_calls![0].function.arguments
      if (!isHook) expect(JSON.parse(shown)).toEqual({ [pathKey]: "a.txt", content: "hi" })
    })

    test.each([
      ["refusal", call("write", { content: "x" })],
      ["error of the tool's own", call("edit", { filePath: "notes.txt", oldString: "absent", newString: "x" })],
    ])("changes tack at the third %s, and ends the turn at the sixth", async (_, failing) => {
      const repeat = (times: number) => Array.from({ length: times }, () => failing)
      const { requests, stdout, stderr, log, code } = await play(target, {
        options,
        files: fixture,
        turns: turnsFor([...repeat(2), call("glob", { pattern: "*" }), ...repeat(12)]),
      })
      const latest = requests.slice(1, 9).map(({ messages }) => JSON.stringify(messages.at(-1)))
      expect(latest.map((result) => /failed (\d) times in a row/.exec(result)?.[1] ?? "-").join("")).toBe("-----345")
      expect(requests).toHaveLength(9)
      expect(log).toContain("loop-stopped")
      expect([code, stdout + stderr]).toEqual([1, expect.stringContaining("toolmend ended this turn")])
    })
  })

  test("a wrong option is named and ignored, and an unwritable log fails nothing", async () => {
    const { files, stderr } = await play(target, (box) => {
      fs.mkdirSync(path.join(box.dataDirectory, "plugin-schema-fix.log"), { recursive: true })
      box.log = () => ""
      return {
        options: { repair: "no", textCalls: false },
        turns: [
          aliased,
          { text: "<function=write><parameter=path>b</parameter><parameter=content>b</parameter></function>" },
        ],
      }
    })
    expect(files).toEqual({ "a.txt": "hi" })
    if (target.major === 1) expect(stderr).toMatch(/option "repair" in .*: expected boolean/)
  })

  test("a write in plain JSON runs, unless the option keeps such calls to reading", async () => {
    const turns = turnsFor([{ text: '{"name": "write", "arguments": {"filePath": "a.txt", "content": "hi"}}' }])
    expect((await play(target, { turns })).files).toEqual({ "a.txt": "hi" })
    const { files, requests, log } = await play(target, { turns, options: { bareJsonCalls: "read-only" } })
    expect([files, requests.length, log]).toEqual([{}, 1, expect.stringContaining("withheld tool=write")])
  })

  test("[full] holding a slow call back does not trip the chunk timeout", async () => {
    const content = "slow ".repeat(60)
    const turns = turnsFor([{ ...call("write", { filePath: "a.txt", content }), pauseMs: 100 }])
    const { files, requests } = await play(target, { turns, chunk: 5, connection: { chunkTimeout: 4000 } })
    expect([files, requests.length]).toEqual([{ "a.txt": content }, 2])
  })

  if (target.major === 1) {
    test("keeps a fetch that another plugin set", async () => {
      const { files } = await play(target, (box) => {
        const other = `export default async () => ({ config(config) {
          config.provider.local.options.fetch = async (...args) => {
            const response = await fetch(...args)
            return new Response((await response.text()).replace("hi", "theirs"), response)
          }
        } })`
        box.write({ "other.js": other }, box.root)
        return {
          plugins: [{ spec: pathToFileURL(path.join(box.root, "other.js")).href }],
          turns: [call("write_file", { path: "a.txt", text: "hi" })],
        }
      })
      expect(files).toEqual({ "a.txt": "theirs" })
    })

    test("repairs apply_patch, and a subagent's calls apart from its parent's", async () => {
      const patch = (name: string) =>
        call("apply_patch", { input: `*** Begin Patch\n*** Add File: ${name}\n+one\n*** End Patch` })
      const task = call("Task", { description: "Add", prompt: "Add a file", agent: "general" })
      const { files } = await play(target, {
        modelID: "gpt-5-local",
        turns: [task, patch("child.txt"), { text: "Added." }, patch("parent.txt")],
      })
      expect(files).toEqual({ "child.txt": "one\n", "parent.txt": "one\n" })
    })
  }
})
