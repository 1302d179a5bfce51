import { afterEach, beforeEach, expect, test } from "bun:test"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { Sandbox } from "../../../scripts/sandbox/sandbox"
import { readPlan } from "../../../scripts/trial/arguments"
import { runChecks } from "../../../scripts/trial/check"
import { filesIn } from "../../../scripts/trial/plain-chat"
import { shareOf } from "../../../scripts/trial/report"
import { ResultsFile } from "../../../scripts/trial/results-file"

const TASK = { prompt: "Fix a.txt", files: { "a.txt": "old\n" }, check: "grep -q new a.txt" }
const line = (changes: object = {}) => JSON.stringify({ ...TASK, ...changes })
let file: string

beforeEach(() => void (file = path.join(fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-trial-")), "my tasks.jsonl")))
afterEach(() => fs.rmSync(path.dirname(file), { recursive: true }))

function planFor(text: string, ...args: string[]) {
  fs.writeFileSync(file, text)
  return readPlan(["http://127.0.0.1/v1", "m", "--task-file", file, ...args])
}

test.each([`\uFEFF${line()}\r\n\r\n${line({ name: "b" })}\r\n`, `[\n${line()},\n${line({ name: "b" })}]`])(
  "a task file has lines or an array, and runs on every side",
  (text) => {
    const { tasks, sides, results } = planFor(text)
    expect(tasks.map(({ name }) => name)).toEqual(["task-1", "b"])
    expect([sides, results]).toEqual([["stock", "toolmend", "small", "chat"], `${file}.results`])
    expect(planFor(text, "--tasks", "b", "--sides", "chat")).toMatchObject({ tasks: [{ name: "b" }], sides: ["chat"] })
  },
)

test.each([
  ["", "holds no task"],
  [`${line()}\n{"prompt":`, "line 2, is not valid JSON"],
  [line({ check: " " }), 'line 1: "check" must be a string'],
  [line({ test: "x" }), 'the key "test" is unknown'],
  [line({ files: { a: 1 } }), '"files" must be an object'],
  [`${line({ name: "a" })}\n${line({ name: "a" })}`, 'two tasks named "a"'],
  ...["../a", "/a", "C:\\a", "a/../../b", ".git/config", "opencode.json"].map((name) => [
    line({ checkFiles: { [name]: "" } }),
    "must be a relative path",
  ]),
])("the task file %j is refused", (text, message) => {
  expect(() => planFor(text)).toThrow(message)
})

async function verdictOf(commands: object, files: Record<string, string>, checkTimeoutMs = 60_000) {
  const box = new Sandbox({ executable: "unused", major: 1 })
  try {
    box.reset(files)
    const task = { name: "t", checkFiles: {}, intact: undefined, ...TASK, ...commands }
    const verdict = await runChecks(box, task, { checkTimeoutMs })
    expect(box.files()).toEqual(files)
    return verdict
  } finally {
    box.remove()
  }
}

test("the commands judge a copy of the project, with their own files", async () => {
  const commands = {
    check: "sh check.sh",
    checkFiles: { "check.sh": "grep -q new a.txt && rm a.txt" },
    intact: "! grep -q bad a.txt",
  }
  const verdicts = []
  for (const text of ["new\n", "old\n", "wrong\n", "bad\n", ""])
    verdicts.push(await verdictOf(commands, { "a.txt": text }))
  expect(verdicts.map(Object.values)).toEqual([
    [true, 0, false],
    [false, 0, true],
    [false, 0, false],
    [false, 1, false],
    [false, 1, false],
  ])
})

test("a command inherits no variable and no home, and is stopped at its time limit", async () => {
  process.env.TOOLMEND_TEST_SECRET = "secret"
  const check = `test -z "$TOOLMEND_TEST_SECRET" && test -z "$(ls -A "$HOME")"`
  const { finished } = await verdictOf({ check }, TASK.files).finally(() => delete process.env.TOOLMEND_TEST_SECRET)
  expect(finished).toBe(true)
  expect(await verdictOf({ check: "sleep 600" }, TASK.files, 50)).toMatchObject({ finished: false })
})

test("results outlast half a line, and no other file is taken for them", () => {
  const score = { task: "a" } as any
  new ResultsFile(file).add({ seed: 1 }, score)
  fs.appendFileSync(file, '{"vers')
  new ResultsFile(file).add({ seed: 2 }, score)
  expect([1, 2, 3].map((seed) => new ResultsFile(file).get({ seed }))).toEqual([score, score, undefined])

  fs.writeFileSync(file, line())
  expect(() => new ResultsFile(file)).toThrow("something other than a trial's results")
  expect(fs.readFileSync(file, "utf8")).toBe(line())
})

test("in plain chat, the first block for each file is saved", () => {
  const [one, two] = ["1", "2"].map((text) => `\`\`\`\n${text}\n\`\`\`\n`)
  expect(filesIn(`${one}${two}`, TASK)).toEqual({ "a.txt": "1\n" })
  const question = { prompt: "Split them into c.txt", files: { "a.txt": "", "data.txt": "" } }
  expect(filesIn(`${one}data.txt\n${one}c.txt:\n${two}`, question)).toEqual({ "data.txt": "1\n", "c.txt": "2\n" })
})

test("a share has Wilson's interval", () => {
  expect(shareOf({ finished: 81, attempts: 263 })).toMatchObject({
    low: expect.closeTo(0.2553, 4),
    high: expect.closeTo(0.3662, 4),
  })
})
