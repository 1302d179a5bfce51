import { expect, test } from "bun:test"
import { execFile } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { startScriptedModel, textOf } from "../../scripts/sandbox/scripted-model"
import { repository, stock } from "../support/builds"

// OpenCode would take parts of this for flags and numbers, if it were given as arguments.
const PROMPT = 'In a.py:  return -1.0, not "1".\n--help is no flag.'

for (const [target, sides] of [
  [stock.v1, "chat,small"],
  [stock.v2, "chat,small,stock"],
] as const) {
  const { name, major } = target
  test(`on ${name}, a trial of outside tasks goes on where it was interrupted${major === 2 ? " [full]" : ""}`, async () => {
    const directory = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-trial-"))
    const file = path.join(directory, "tasks.jsonl")
    const task = {
      name: "set/1",
      prompt: PROMPT,
      files: { "a.py": "def f():\n    return 1\n" },
      check: "grep -q 1.0 a.py",
    }
    fs.writeFileSync(file, JSON.stringify(task))
    let interrupt = () => {}
    const model = await startScriptedModel({
      reply() {
        if (model.requests.length === 2) return new Promise(() => interrupt())
        return { text: "```python\ndef f():\n    return -1.0\n```" }
      },
    })
    const { executable } = target
    const args = [model.baseURL, "m", "--opencode", executable, "--task-file", file, "--sides", sides, "--json"]
    const trial = () =>
      new Promise<{ stdout: string; stderr: string }>((resolve) => {
        const command = [path.join(repository, "scripts/toolmend.js"), "trial", ...args, "--save", directory]
        const child = execFile("node", command, (_, stdout, stderr) => resolve({ stdout, stderr }))
        interrupt = () => void child.kill("SIGINT")
      })
    const [first, second] = [await trial(), await trial()]
    model.close()
    fs.rmSync(directory, { recursive: true })

    const count = sides.split(",").length
    expect(first.stderr).toMatch(/^1\/\d +chat +seed 1 +set\/1 +finished[^]*Run the same command to go on\.\n$/m)
    expect(second.stderr).toContain(`1 of ${count} runs are taken from ${file}.results.`)
    const { runs, comparisons } = JSON.parse(second.stdout)
    expect(runs.map(({ side, finished }) => [side, finished])).toEqual(
      sides.split(",").map((side) => [side, side !== "stock"]),
    )
    expect(comparisons.at(-1)).toMatchObject({ side: "small", baseline: "chat", estimate: 0 })
    expect(model.requests).toHaveLength(count + 1)
    for (const { messages } of model.requests) expect(textOf(messages.at(-1)!)).toContain(PROMPT)
  })
}
