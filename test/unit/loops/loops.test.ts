import { describe, expect, test } from "bun:test"
import { withShortRuns } from "../../../plugin/features/calls/twin-calls"
import { admitCall, callFailed, callSucceeded } from "../../../plugin/hosts/call-features"
import { temporaryHomes } from "../../support/cli"
import { pipelineWith } from "../../support/pipeline"
import { LoopState } from "../../../plugin/features/loops/state"

type Step = [tool: string, args: object, result: string | Error, exitCode?: number]

/** Runs one call in each reply until the turn is stopped. Gives what each call was told besides its result. */
function playCalls(steps: Step[], directory = ".", options = {}) {
  const { runtime, pipeline, session } = pipelineWith(options)
  const told: string[] = []
  for (const [tool, args, result, exitCode] of steps) {
    session.stepStarted({ providerID: "local", id: "m" })
    if (session.slot(LoopState).takeStopReason()) return { told, stopped: true }
    const call = pipeline.call(session.id, "a", tool)
    try {
      admitCall(runtime, call, args, { directory, commandHazards: [] })
    } catch (refusal) {
      told.push((refusal as Error).message)
      continue
    }
    told.push(
      result instanceof Error
        ? (callFailed(runtime, call, result.message) ?? "")
        : callSucceeded(runtime, call, args, { text: result, exitCode }),
    )
  }
  return { told, stopped: false }
}

const times = <Item>(count: number, make: (index: number) => Item[]) =>
  Array.from({ length: count }, (_, index) => make(index)).flat()
const read = (filePath: string, text = "same"): Step => ["read", { filePath }, text]
const bash = (command: string, output = "", exitCode = 1): Step => ["bash", { command }, output, exitCode]
const miss = (oldString = "x"): Step => ["edit", { filePath: "a", oldString, newString: "y" }, new Error("not found")]
const edit = (from: number, to: number): Step => [
  "edit",
  { filePath: "a", oldString: `n${from};`, newString: `n${to};` },
  "ok",
]

describe("a loop is warned of, and then ended", () => {
  test.each<[string, (index: number) => Step[], number]>([
    ["the same read", () => [read("a")], 6],
    [
      "the same failing command, however it is labelled and timed",
      (at) => [["bash", { description: `try ${at}`, command: "t" }, `failed in 0.${at}s`]],
      6,
    ],
    ["a miss with a read between", () => [miss(), read("a")], 9],
    ["an edit and its undoing", () => [edit(1, 2), bash("t"), edit(2, 1), bash("t")], 10],
    ["a cycle of five", () => ["a", "b", "c", "d", "e"].map((file) => read(file)), 20],
    ["a command that succeeds and only reads", () => [bash("git status", "clean", 0)], 6],
  ])("%s", (_, cycle, calls) => {
    const { told, stopped } = playCalls(times(30, cycle))
    expect([stopped, told.length]).toEqual([true, calls])
    expect(told.slice(0, -1).join()).toContain("do not send it again")
  })
})

describe("work is left alone", () => {
  test.each<[string, Step[]]>([
    ["polling whose result changes", times(30, (at) => [bash("status", `${at}%`)])],
    ["edit and test", times(30, (at) => [bash("t", "failed"), edit(at, at + 1)])],
    ["different misses", times(30, (at) => [miss(`guess ${at}`)])],
    ["reading ten files once more", times(2, () => times(10, (at) => [read(`${at}`)]))],
    [
      "a key pressed ten times through an MCP tool",
      times(10, (): Step[] => [["browser_press", { key: "Down" }, "ok"]]),
    ],
  ])("%s", (_, steps) => {
    expect(playCalls(steps)).toEqual({ told: steps.map(() => ""), stopped: false })
  })
})

describe("a call that may have changed something is warned of late, and never ended", () => {
  test.each<[string, Step[]]>([
    ["an append", [bash("echo a >> log", "", 0)]],
    ["a benchmark", [bash("./bench", "took 0.5s", 0)]],
    ["polling that fails", [bash("sleep 2; curl -f localhost/health", "refused", 7)]],
    ["a read after each wait", [bash("sleep 2", "", 0), read("status")]],
    ["an MCP tool", [["browser_press", { key: "Down" }, "ok"]]],
  ])("%s", (_, cycle) => {
    const { told, stopped } = playCalls(times(60, () => cycle))
    expect([stopped, told.slice(0, 11 * cycle.length).join("")]).toEqual([false, ""])
    if (cycle.length === 1) expect(told[11]).toContain("Unless you are repeating it on purpose")
  })
})

describe("an insert that is sent again", () => {
  const home = temporaryHomes()
  const insert: Step = ["edit", { filePath: "a", oldString: "one\n", newString: "one\ntwo\n" }, "ok"]

  test("is refused while the file has it", () => {
    const { project } = home({ "project/a": "one\r\ntwo\r\n" })
    expect(playCalls([insert, bash("t"), insert], project).told).toEqual([
      "",
      "",
      expect.stringContaining("already made"),
    ])
    expect(playCalls([insert, insert], project, { loopGuard: false }).told).toEqual(["", ""])
  })

  test("runs once it has been undone", () => {
    expect(playCalls([insert, insert], home({ "project/a": "one\n" }).project).told).toEqual(["", ""])
  })
})

test.each([
  ["aaaaa", "aa"],
  ["aaab", "aab"],
  ["abab", "abab"],
  ["aba", "aba"],
  ["abc", "abc"],
])("of the calls %s in one reply, %s go on", (sent, kept) => {
  const calls = Array.from(sent, (command, at) => ({ name: "bash", arguments: JSON.stringify({ command }, null, at) }))
  expect(
    withShortRuns(calls, 2)
      .map((call) => JSON.parse(call.arguments).command)
      .join(""),
  ).toBe(kept)
})

test("a twin is refused, so that the model knows", () => {
  const { runtime, pipeline } = pipelineWith()
  const admit = (id: string) =>
    admitCall(runtime, pipeline.call("one", id, "bash"), { command: "x" }, { directory: ".", commandHazards: [] })
  admit("a")
  expect(() => admit("b")).toThrow("only once")
})
