import { describe, expect, test } from "bun:test"
import { explainInvalid } from "../../../plugin/features/calls/explain"
import { repairCall, repairParsedCall } from "../../../plugin/features/calls/repair-call"
import { unrunnableCall } from "../../../plugin/features/calls/unrunnable-call"
import { builtInSchemas, builtInTools, object, offering } from "../../support/tools"

const text = { type: "string" }
const json = (args: unknown) => (typeof args === "string" ? args : JSON.stringify(args))

function outcome(name: string, args: unknown, tools = builtInTools) {
  const verdict = repairCall({ name, arguments: json(args) }, tools)
  if (verdict.outcome === "refused") return `refused ${verdict.kind}`
  return verdict.outcome === "unchanged"
    ? "unchanged"
    : verdict.calls.map((call) => `${call.name} ${call.arguments}`).join()
}

describe("the message", () => {
  test("has every problem, the keys received and expected, a hint and a minimal call", () => {
    expect(explainInvalid({ file_path: "a", old: "x".repeat(9000), replaceAll: 3 }, builtInSchemas.edit)).toBe(
      'missing required key "filePath" (you sent "file_path": did you mean "filePath"?); ' +
        'missing required key "oldString" (you sent "old": did you mean "oldString"?); ' +
        'missing required key "newString"; "replaceAll" must be boolean (got number).\n' +
        'Received keys: "file_path", "old", "replaceAll".\n' +
        "Expected keys: filePath (string), oldString (string), newString (string), replaceAll (boolean, optional).\n" +
        'A minimal correct call: {"filePath":"<filePath goes here>","oldString":"<oldString goes here>","newString":"<newString goes here>"}',
    )
  })

  test("stays short, whatever was sent", () => {
    const keys = Array.from({ length: 500 }, (_, index) => [`${index}`.repeat(900), 1])
    const message = explainInvalid(
      { ...Object.fromEntries(keys), todos: Array(500).fill({}) },
      builtInSchemas.todowrite,
    )
    expect(message).toContain('"todos[0].content"')
    expect(message!.length).toBeLessThan(2500)
  })

  test("is absent for a valid call", () => {
    expect(explainInvalid({ command: "ls" }, builtInSchemas.bash)).toBeUndefined()
  })
})

describe("MCP and custom tools", () => {
  const search = object({ query: text }, { limit: { type: "integer" }, workdir: text, maxAge: { type: "number" } })
  const tools = offering({
    docs_search: search,
    fs_write: object({ path: text }),
    ping: object({}),
    store: object({ doc: object({}, { id: text, kind: text }) }, { ttl: { type: "integer" } }),
    linked: {
      ...object({ at: { $ref: "#/$defs/point" } as object }),
      $defs: { point: object({ x: { type: "number" } }) },
    },
    odd: { ...search, dependentRequired: { limit: ["workdir"] } },
    tree: object({ child: { $ref: "#/properties/child" } as object }),
    either: object({
      id: { anyOf: [{ type: "integer" }, { type: "null" }] },
      flag: { anyOf: [{ type: "integer" }, { type: "boolean" }] },
    }),
    proto: object(JSON.parse('{"__proto__": {"type": "integer"}, "constructor": {"type": "string"}}')),
  })

  test.each<[string, string, unknown, string]>([
    ["a synonym fills a required key", "docs_search", { q: "a" }, 'docs_search {"query":"a"}'],
    ["a synonym fills no optional key", "docs_search", { query: "a", cwd: "b" }, "unchanged"],
    [
      "in a call that misses its schema, case style is repaired on any key",
      "docs_search",
      { Query: "a", max_age: "1.50" },
      'docs_search {"query":"a","maxAge":1.50}',
    ],
    ["a call that fits is never touched", "docs_search", { query: "a", max_age: "1.50" }, "unchanged"],
    ["whatever its keys look like", "store", { doc: { _id: "7" } }, "unchanged"],
    ["even a wrapper", "store", { doc: { id: "1", properties: { kind: "park" } } }, "unchanged"],
    ["nor is a part that fits", "store", { doc: { _id: "7" }, ttl: "2" }, 'store {"doc":{"_id":"7"},"ttl":2}'],
    ["nor a key that is allowed", "store", { doc: { _id: "7", kind: 1 } }, 'store {"doc":{"_id":"7","kind":"1"}}'],
    ["flattened keys spell an object", "store", { "doc.id": "7" }, 'store {"doc":{"id":"7"}}'],
    ["a mismatch passes through", "docs_search", { query: "a", limit: "many" }, "unchanged"],
    ["so does a conflict", "docs_search", { q: "a", search: "b" }, "unchanged"],
    ["so does an empty call", "docs_search", {}, "unchanged"],
    ["broken JSON cannot pass through", "docs_search", "{limit: 1}", "refused missing"],
    ["a cut call never runs", "docs_search", '{"query": "a', "refused cut-off"],
    ["the server's prefix may be missing", "search", { query: "a" }, 'docs_search {"query":"a"}'],
    ["but not where it would stand in for one of OpenCode's tools", "write", { path: "a" }, "refused unknown-tool"],
    ["a tool without arguments needs no text", "ping", "", "unchanged"],
    ["references are followed", "linked", { at: { X: "1" } }, 'linked {"at":{"x":1}}'],
    ["an unknown keyword means no repair", "odd", { q: "a" }, "unchanged"],
    ["not even of syntax", "odd", "{query: 'a'}", "refused unreadable"],
    ["nor does a schema without end", "tree", { Child: 1 }, "unchanged"],
    ["a union with one reading", "either", { id: "7", flag: "true" }, 'either {"id":7,"flag":true}'],
    ["a union with two", "either", { id: 7, flag: "1" }, "unchanged"],
    ["an id too long for a number", "either", { id: "12345678901234567890", flag: 1 }, "unchanged"],
    [
      "__proto__ is an ordinary key",
      "proto",
      '{"__proto__": "1", "constructor": 2}',
      'proto {"__proto__":1,"constructor":"2"}',
    ],
  ])("%s", (_, name, args, expected) => expect(outcome(name, args, tools)).toBe(expected))

  test("a refused call is left with no tool to reach", () => {
    const call = { name: "docs_search", arguments: '{"query": "a' }
    expect(unrunnableCall(call, repairCall(call, tools) as any, tools).name).toBe("invalid")
  })
})

describe("2.x's names", () => {
  const tools = offering({
    write: { ...object({ path: text, content: text }), additionalProperties: false },
    shell: { ...object({ command: text }), additionalProperties: false },
    grep: object({ pattern: text }, { caseSensitive: { type: "boolean" } }),
    subagent: object({ agent: text, prompt: text }),
  })

  test.each<[string, unknown, string]>([
    ["write", { filePath: "a", content: "" }, 'write {"path":"a","content":""}'],
    ["write", { directory: "a", content: "" }, "refused missing"],
    ["shell", { command: "ls", description: "List" }, "unchanged"],
    ["bash", { command: "ls", description: "List" }, 'shell {"command":"ls"}'],
    ["grep", { pattern: "a", "-i": true }, 'grep {"pattern":"a","caseSensitive":false}'],
    ["task", { subagent_type: "a", prompt: "b" }, 'subagent {"agent":"a","prompt":"b"}'],
  ])("%s %j", (name, args, expected) => expect(outcome(name, args, tools)).toBe(expected))
})

test.each([
  ['{"filePath": "a"} I will read it now.', 'read {"filePath":"a"}'],
  ['{"filePath": "a"}我来读取这个文件。', 'read {"filePath":"a"}'],
  ['{"filePath": "a"} and then the "other" one', "refused unreadable"],
  ['{"filePath": "a"}\nnext: b', "refused unreadable"],
  ['{"filePath": "a"}{"filePath": "b', "refused cut-off"],
])("text after whole JSON: %s", (args, expected) => expect(outcome("read", args)).toBe(expected))

describe("limits", () => {
  const big = "x".repeat(16 * 1024 * 1024)
  const nested = (depth: number) => `${"[".repeat(depth)}${"]".repeat(depth)}`

  test("over 16 MiB, a valid call passes and a broken one is refused", () => {
    expect(outcome("write", { filePath: "a", content: big })).toBe("unchanged")
    expect(outcome("write", { path: "a", content: big })).toBe("refused too-large")
  })

  test("so it is beyond 64 levels", () => {
    expect(outcome("read", `{"filePath": "a", "extra": ${nested(5000)}}`)).toBe("unchanged")
    expect(outcome("read", `{"path": "a", "extra": ${nested(63)}}`)).toBe('read {"filePath":"a"}')
    expect(outcome("read", `{"path": "a", "extra": ${nested(64)}}`)).toBe("refused too-large")
    expect(outcome("read", "[".repeat(1e6))).toBe("refused too-large")
  })

  test("and beyond 64 joined calls", () => {
    const joined = Array.from({ length: 65 }, (_, index) => json({ filePath: `${index}` })).join("")
    expect(outcome("read", joined)).toBe("refused too-large")
  })
})

test("a number that the host has parsed is not turned into text, since its spelling is lost", () => {
  const repair = (args: object) => repairParsedCall(args, builtInTools.get("write")!, builtInTools)
  expect(repair({ filePath: "a", content: 1.1 })).toMatchObject({ outcome: "refused" })
  expect(repair({ filePath: "a.json", content: { id: 2 ** 64 } })).toMatchObject({ outcome: "refused" })
})

test("a member that is undefined is no member", () => {
  const args = { description: "a", prompt: "b", subagent_type: "c", command: undefined }
  expect(repairParsedCall(args, builtInTools.get("task")!, builtInTools).outcome).toBe("unchanged")
})

test("a damaged key stays out of the log", () => {
  const verdict = repairCall({ name: "bash", arguments: json({ "bash\n<arg_key>command": "ls" }) }, builtInTools)
  expect(verdict).toMatchObject({ changes: [{ what: "?->command" }] })
})

test("a refusal's example has the short values that the model got right", () => {
  const args = { filePath: "src/app.ts", oldString: "x".repeat(300) }
  expect(repairCall({ name: "edit", arguments: JSON.stringify(args) }, builtInTools)).toMatchObject({
    message: expect.stringContaining('{"filePath":"src/app.ts","oldString":"<oldString goes here>","newString":"<new'),
  })
})
