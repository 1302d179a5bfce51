import { expect, test } from "bun:test"
import fs from "node:fs"
import path from "node:path"
import { setTimeout } from "node:timers/promises"
import { eventsOf, type ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { allTargets, patched, play, stock, withPlugin, type Target } from "../support/builds"
import { inDialect } from "../support/dialect"
import { eachTarget } from "../support/each-target"

const bash = (command: string) => ({ name: "bash", args: { command, description: "Run it" } })
/** The role, the first call's name and arguments, and the second call's name. */
const UP_TO_SECOND_NAME = 4

/** A model that is still writing its second call when the first has made `file`. It gives up after 20 s. */
async function* slowly(turn: ScriptedReply, file: string) {
  const events = eventsOf(turn)
  yield* events.slice(0, UP_TO_SECOND_NAME)
  for (let tries = 0; tries < 400 && !fs.existsSync(file); tries++) await setTimeout(50)
  yield* events.slice(UP_TO_SECOND_NAME)
}

// 2.x starts no call before the reply has ended.
eachTarget([stock.v1, withPlugin.v1, patched.alone], (target) => {
  test("a command runs while the model writes the next, which may depend on it", async () => {
    const turn = inDialect(target, { calls: [bash("sleep 1; echo made > a; mv a b"), bash("cat b")] })
    const { results } = await play(target, (box) => ({
      turns: [{ events: slowly(turn, path.join(box.project, "b")) }],
    }))
    expect(results[1]).toStartWith("made")
  })
})

eachTarget(allTargets, (target) => {
  test("a command and a search that arrive together with a write find its file", async () => {
    const write = (filePath: string) => ({ name: "write", args: { filePath, content: "written\n" } })
    const turns = [
      { calls: [write("a.txt"), bash("cat a.txt")] },
      { calls: [write("b.txt"), { name: "grep", args: { pattern: "written", path: "." } }] },
    ]
    const { results } = await play(target, { turns: inDialect(target, turns) })
    expect(results[1]).toStartWith("written")
    expect(results[3]).toContain("b.txt")
  })

  test("a read that arrives together with a later edit shows the file as it was", async () => {
    const names = ["a", "b", "c"].map((name) => `${name}.txt`)
    const turns = names.map((filePath) => ({
      calls: [
        { name: "read", args: { filePath } },
        { name: "edit", args: { filePath, oldString: "before", newString: "after" } },
      ],
    }))
    const files = Object.fromEntries(names.map((name) => [name, "before\n"]))
    const played = await play(target, { files, turns: inDialect(target, turns) })
    expect(played.results.filter((result) => result.includes("1: before"))).toHaveLength(names.length)
    expect(Object.values(played.files)).toEqual(names.map(() => "after\n"))
  })
})

for (const major of ["v1", "v2"] as const) {
  test(`${major}: when a reply breaks off in its second call, the first runs as often as on stock [full]`, async () => {
    const calls = [bash("echo ran >> first"), { name: "write", args: '{"filePath": "second", "content": "cut' }]
    const filesOn = async (target: Target, breaks: ScriptedReply["breaks"]) => {
      const turns = inDialect(target, [{ calls, breaks, pauseMs: 300 }, { text: "Done." }])
      return (await play(target, { turns })).files
    }
    for (const breaks of ["drop", { error: { code: 500, message: "The slot was lost." } }] as const) {
      const files = await filesOn(withPlugin[major], breaks)
      expect(files).not.toHaveProperty("second")
      expect(files).toEqual(await filesOn(stock[major], breaks))
    }
  })
}
