import { expect, test } from "bun:test"
import { readPlan } from "../../../scripts/trial/arguments"
import { trial } from "../../../scripts/trial/command"
import { isFinished, tasks } from "../../../scripts/trial/tasks"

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
