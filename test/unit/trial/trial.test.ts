import { expect, test } from "bun:test"
import { readPlan } from "../../../scripts/trial/arguments"
import { trial } from "../../../scripts/trial/command"
import { damagedFiles, hasWorkLeft, isFinished } from "../../../scripts/trial/judge"
import { gainOf, summary } from "../../../scripts/trial/report"
import { tasks } from "../../../scripts/trial/tasks"

const url = "http://127.0.0.1/v1"

test.each(tasks)("the task $name is finished by its result and by nothing less or more", (task) => {
  const done = { ...task.files, ...task.expected }
  expect(isFinished(task, done)).toBe(true)
  expect(isFinished(task, task.files)).toBe(false)
  expect(isFinished(task, { ...done, "stray.txt": "" })).toBe(false)
  for (const name of Object.keys(done)) {
    expect(isFinished(task, { ...done, [name]: `${done[name]}\n` })).toBe(true)
    expect(isFinished(task, { ...done, [name]: done[name].slice(1) })).toBe(false)
  }
})

test.each(tasks)("in the task $name, a file is damaged when it is neither untouched nor right", (task) => {
  const done = { ...task.files, ...task.expected }
  expect([damagedFiles(task, task.files), hasWorkLeft(task, task.files)]).toEqual([[], true])
  expect([damagedFiles(task, done), hasWorkLeft(task, done)]).toEqual([[], false])
  expect(damagedFiles(task, {})).toEqual(Object.keys(task.files))
  for (const name of Object.keys(task.files)) {
    expect(damagedFiles(task, { ...done, [name]: done[name].slice(1) })).toEqual([name])
  }
})

test("lost carriage returns are damage, and two files of three leave work", () => {
  const [crlf, three] = readPlan([url, "m", "--tasks", "crlf,three-files"]).tasks
  expect(damagedFiles(crlf, { "app.ini": crlf.expected["app.ini"].replaceAll("\r", "") })).toEqual(["app.ini"])
  expect(hasWorkLeft(three, { ...three.expected, "README.md": three.files["README.md"] })).toBe(true)
})

/** Scores for pairs in which both sides finished, only toolmend, only stock, and neither. */
function pairs(both, won, lost, neither) {
  const outcomes = ["11".repeat(both), "01".repeat(won), "10".repeat(lost), "00".repeat(neither)].join("")
  const counts = { damagedFiles: 0, endedEarly: false, calls: 0, failedCalls: 0, turns: 1 }
  return outcomes.split("").map((outcome, index) => {
    const side = index % 2 ? ("toolmend" as const) : ("stock" as const)
    return { task: "fix", seed: index >> 1, side, finished: outcome === "1", ...counts }
  })
}

test("the gain is taken pair by pair", () => {
  // By the formula: (16 - 6) / 88, plus or minus 1.96 * sqrt(23 - 100 / 88) / 88.
  const gain = { estimate: 10 / 86, low: expect.closeTo(0.0095, 4), high: expect.closeTo(0.2178, 4) }
  expect(gainOf(pairs(53, 16, 6, 11))).toEqual(gain)
  expect(summary(pairs(5, 0, 0, 5))).toEndWith("0 points (95% interval -16 to +16)")
  expect(summary(pairs(0, 1, 0, 0))).toEndWith("+100 points (95% interval -51 to +100)")
})

test("JSON may have any layout", () => {
  const [task] = readPlan([url, "m", "--tasks", "json"]).tasks
  expect(isFinished(task, { "config.json": '{\n  "name": "demo",\n  "port": 3000\n}\n' })).toBe(true)
})

test.each([`${url}/`, `${url}/chat/completions`])("%s is taken as its base URL", (address) => {
  expect(readPlan([address, "m"]).url.href).toBe(url)
})

test.each([
  [[url], "takes a URL and a model"],
  [["localhost:8080", "m"], "must start with http"],
  [["http://me:secret@127.0.0.1/v1", "m"], "TOOLMEND_API_KEY"],
  [[url, "m", "--turns", "0"], "--turns must be a whole number"],
  [[url, "m", "--timeout", "1m"], "--timeout must be a whole number"],
  [[url, "m", "--tasks", "create,nope"], 'no task "nope"'],
])("%j is refused", (args, message) => {
  expect(() => readPlan(args)).toThrow(message)
})

test("an OpenCode that is not there is named", async () => {
  await expect(trial.run([url, "m", "--opencode", "./missing"])).rejects.toThrow("./missing does not run as OpenCode")
})
