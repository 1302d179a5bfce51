// Most tests play their turns in a shared `opencode serve`. These check that it stands for a real `opencode run`.
import { expect, test } from "bun:test"
import type { ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { allTargets, play, playInProcess, withPlugin } from "../support/builds"
import { call, inDialect } from "../support/dialect"
import { eachTarget } from "../support/each-target"

const misnamed = call("write", { file_path: "a.txt", fileContent: "hi" })

eachTarget(allTargets, (target) => {
  test.each<[string, ScriptedReply[], number]>([
    ["an answer", [misnamed, { text: "All done." }], 0],
    ["an error [full]", [misnamed, { error: { status: 400, body: { error: { message: "All done." } } } }], 1],
    ["a rejected permission [full]", [misnamed, call("read", { filePath: ".env" })], 0],
  ])("a shared server and a process of its own agree on a turn that ends in %s", async (_, turns, code) => {
    const outcomeOf = async (player: typeof play) => {
      const run = await player(target, { files: { ".env": "A=1\n" }, turns: inDialect(target, turns) })
      return {
        code: run.code,
        files: run.files,
        offered: run.requests.map(({ tools = [] }) => tools.map((tool) => tool.function.name)),
        log: run.log.replace(/^\S+ /gm, ""),
        printed: (run.stdout + run.stderr).match(/All done\.|permission requested|^toolmend: .*/gm),
      }
    }
    const inProcess = await outcomeOf(playInProcess)
    expect(inProcess).toMatchObject({ code, files: { "a.txt": "hi" } })
    expect(await outcomeOf(play)).toEqual(inProcess)
  })
})

eachTarget([withPlugin.v1, withPlugin.v2], (target) => {
  test("a scenario inherits nothing from the one before it in the same server", async () => {
    const homes = new Set<string>()
    const first = await play(target, (box) => {
      homes.add(box.home)
      box.write({ "toolmend.json": '{"repair": false}' }, box.configDirectory)
      return { prompt: "the first prompt", files: { "first.txt": "" }, turns: [misnamed] }
    })
    const second = await play(target, (box) => (homes.add(box.home), { turns: [misnamed] }))
    expect([homes.size, first.files, second.files]).toEqual([1, { "first.txt": "" }, { "a.txt": "hi" }])
    expect(second.log.match(/ loaded\n/g)).toHaveLength(1)
    expect(JSON.stringify(second.requests)).not.toContain("the first prompt")
  })
})
