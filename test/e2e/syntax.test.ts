import { expect, test } from "bun:test"
import path from "node:path"
import { bundleDropIn } from "../../scripts/install/drop-in"
import { allTargets, play, playIn, sandboxFor, withPlugin, type Target } from "../support/builds"
import { call, inDialect } from "../support/dialect"
import { eachTarget } from "../support/each-target"
import { BROKEN } from "../unit/files/syntax-samples"

/** One for each extension, and so at least one for each parser. */
const samples = [...new Map(BROKEN.map((sample) => [path.extname(sample[0]), sample])).values()]
const files = Object.fromEntries(samples.map(([file, before]) => [file, before]))

function breakingEdits(target: Target) {
  const edits = samples.map(([filePath, oldString, newString]) => call("edit", { filePath, oldString, newString }))
  return inDialect(target, [{ calls: edits.flatMap(({ calls = [] }) => calls) }])
}

function expectAllStopped(run: Awaited<ReturnType<typeof play>>) {
  expect(run.log).not.toContain("syntax-skipped")
  expect(run.files).toMatchObject(files)
  expect(run.log.match(/ file-refused .*kind=syntax/g)).toHaveLength(samples.length)
}

eachTarget(allTargets, (target) => {
  test("an edit that breaks the syntax is stopped, in every language", async () => {
    expectAllStopped(await play(target, { files, turns: breakingEdits(target) }))
  })
})

eachTarget(Object.values(withPlugin), (target) => {
  async function playWithDropIn(source: string) {
    using box = sandboxFor(target)
    box.write({ "plugins/toolmend.js": source }, box.configDirectory)
    return await playIn(box, { ...target, plugin: false }, { files, turns: breakingEdits(target) })
  }

  test("a drop-in has every parser, and lets OpenCode exit [full]", async () => {
    const run = await playWithDropIn(await bundleDropIn())
    expectAllStopped(run)
    expect(run.code).toBe(0)
  })

  test("a drop-in that has lost its parsers lets the edits through, and logs that [full]", async () => {
    const source = await bundleDropIn()
    const run = await playWithDropIn(source.slice(0, source.lastIndexOf("\n// parsers: ")))
    expect(run.files).toMatchObject(Object.fromEntries(samples.map(([file, , after]) => [file, after])))
    expect(run.log.match(/ syntax-skipped .*reason=no-parser/g)).toHaveLength(samples.length)
  })
})
