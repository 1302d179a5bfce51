import { expect, test } from "bun:test"
import fs from "node:fs"
import path from "node:path"
import { setTimeout } from "node:timers/promises"
import { eventsOf, type Turn } from "../../scripts/sandbox/scripted-model"
import { allTargets, patched, play, stock, withPlugin } from "../support/builds"
import { inDialect } from "../support/dialect"
import { eachTarget } from "../support/each-target"

const bash = (command: string) => ({ name: "bash", args: { command, description: "Run it" } })
/** The role, the first call's name and arguments, and the second call's name. */
const UP_TO_SECOND_NAME = 4

/** A model that is still writing its second call when the first has made `file`. It gives up after 20 s. */
async function* slowly(turn: Turn, file: string) {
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
})
