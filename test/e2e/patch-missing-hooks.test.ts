import { expect, test } from "bun:test"
import { allTargets, stock, withPlugin, type Target } from "../support/builds"
import { playContext } from "../support/compaction-script"
import { call, inDialect } from "../support/dialect"
import { eachTarget } from "../support/each-target"
import { SPY } from "../support/released/verdicts"

/** Takes a hook away, and gives the features that work once a whole step has shown the gap. */
async function playWithout(target: Target, without: string) {
  const turns = [
    call("glob", { pattern: "*" }),
    call("write", { file_path: "misnamed.txt", fileContent: "hi" }),
    // The guard would stop a write over lines that the model has not read.
    call("read", { filePath: "crlf.txt" }),
    call("write", { filePath: "crlf.txt", content: "b\n" }),
  ]
  const run = await playContext(target, {
    files: { "crlf.txt": "a\r\n" },
    turns: inDialect(target, turns),
    plugins: [{ spec: SPY, options: { without } }],
  })
  expect(run.results).toHaveLength(turns.length)
  const features = {
    repair: run.files["misnamed.txt"] === "hi",
    fileGuard: run.files["crlf.txt"] === "b\r\n",
    context: run.log.includes(" limit "),
  }
  return { ...run, working: Object.keys(features).filter((name) => features[name]) }
}

const rows: [Target, string, string[]][] = [
  [stock.v1, "config", ["fileGuard"]],
  [stock.v1, "chat.params", []],
  [stock.v1, "tool.execute.before", ["context"]],
  [stock.v1, "tool.execute.after", ["context"]],
  [stock.v2, "context", ["context"]],
  [stock.v2, "execute.before", ["context"]],
  [stock.v2, "execute.after", ["context"]],
  [stock.v2, "agent.get", ["repair", "context"]],
  [stock.v2, "model.reload", ["repair", "fileGuard"]],
]

for (const [target, hook, others] of rows) {
  test(`${target.major}.x without ${hook} says so once, and leaves off what needs it`, async () => {
    const { notices, log, working } = await playWithout(target, hook)
    expect(notices).toEqual([expect.stringContaining(`lacks the hook ${hook},`)])
    expect(log.match(/(?<= missing-hook ).*/g)).toEqual([`name=${hook}`])
    expect(working).toEqual(others)
  })
}

// The window's stage has seen the first request by the time that these gaps show.
for (const [target, hook] of [
  [stock.v1, "chat.headers"],
  [stock.v2, "http.request"],
  [stock.v2, "http.response"],
] as const) {
  test(`${target.major}.x without ${hook} says so once, and still guards files`, async () => {
    const { notices, working } = await playWithout(target, hook)
    expect(notices).toEqual([expect.stringContaining(`lacks the hook ${hook},`)])
    expect(working.filter((name) => name !== "context")).toEqual(["fileGuard"])
  })
}

test("2.x with no way to show a notice runs as if there were no plugin", async () => {
  const { log, working } = await playWithout(stock.v2, "session.synthetic")
  expect(log).toContain(" missing-hook name=session.synthetic")
  expect(working).toEqual([])
})

eachTarget([...allTargets, withPlugin.old], (target) => {
  test("calls that fail before any succeeds are not taken for a missing hook", async () => {
    const turns = [
      call("no_such_tool", {}),
      call("write", '{"filePath": "a.txt", "content": "cut'),
      call("read", { filePath: "nowhere.txt" }),
      call("glob", { pattern: "*" }),
      call("write", { file_path: "misnamed.txt", fileContent: "hi" }),
    ]
    const { log, results, files } = await playContext(target, { turns: inDialect(target, turns) })
    expect(results).toHaveLength(turns.length)
    expect(log).not.toContain("missing-hook")
    // A hook that was taken for missing would have switched the repair off.
    expect(files).toEqual({ "misnamed.txt": "hi" })
  })
})
