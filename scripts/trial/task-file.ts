import fs from "node:fs"
import path from "node:path"
import { isRecord } from "../../plugin/runtime/json-schema"
import { UserError } from "../cli/command"
import type { Files } from "./tasks"

/** A task from the user's own file. Commands judge it, since it may have many right answers. */
export interface CheckedTask {
  name: string
  prompt: string
  files: Files
  /** A shell command that succeeds once the task is finished. */
  check: string
  /** Files that the commands need, and that the model must not see. */
  checkFiles: Files
  /** A shell command that fails if the model left a file broken. */
  intact: string | undefined
}

const KEYS = ["name", "prompt", "files", "check", "checkFiles", "intact"]
/** OpenCode and git would take their settings from these, and the sides would no longer be what they are called. */
const RESERVED = /^(?:\.git|\.opencode|opencode\.jsonc?)$/i

/** Reads a file that has one task on each line, or one JSON array of tasks. */
export function readTaskFile(file: string): CheckedTask[] {
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) throw new UserError(`there is no task file ${file}.`)
  const tasks = entriesOf(file).map(([place, entry], index) => {
    const problem = problemWith(entry)
    if (problem) throw new UserError(`${file}, ${place}: ${problem}.`)
    return { name: `task-${index + 1}`, files: {}, checkFiles: {}, ...(entry as object) } as CheckedTask
  })
  if (tasks.length === 0) throw new UserError(`${file} holds no task.`)
  const repeated = tasks.find(({ name }, index) => tasks.findIndex((each) => each.name === name) < index)
  if (repeated) throw new UserError(`${file} has two tasks named ${JSON.stringify(repeated.name)}.`)
  return tasks
}

function entriesOf(file: string): [place: string, entry: unknown][] {
  // The decoder drops a BOM.
  const text = new TextDecoder().decode(fs.readFileSync(file))
  const parse = (json: string, place: string): unknown => {
    try {
      return JSON.parse(json)
    } catch (error) {
      throw new UserError(`${place} is not valid JSON: ${(error as Error).message}`)
    }
  }
  if (text.trimStart().startsWith("[")) {
    return (parse(text, file) as unknown[]).map((entry, index) => [`task ${index + 1}`, entry])
  }
  return text.split("\n").flatMap((line, index): [string, unknown][] => {
    const place = `line ${index + 1}`
    return line.trim() ? [[place, parse(line, `${file}, ${place},`)]] : []
  })
}

function problemWith(entry: unknown): string | undefined {
  if (!isRecord(entry)) return "a task must be a JSON object"
  const unknown = Object.keys(entry).find((key) => !KEYS.includes(key))
  if (unknown) return `the key ${JSON.stringify(unknown)} is unknown. A task has ${KEYS.join(", ")}`
  const texts = ["prompt", "check", ...["name", "intact"].filter((key) => key in entry)]
  const missing = texts.find((key) => typeof entry[key] !== "string" || !entry[key].trim())
  if (missing) return `"${missing}" must be a string that is not empty`
  for (const key of ["files", "checkFiles"].filter((each) => each in entry)) {
    const files = entry[key]
    if (!isRecord(files) || Object.values(files).some((content) => typeof content !== "string")) {
      return `"${key}" must be an object that gives each file's content by its path`
    }
    const misplaced = Object.keys(files).find((name) => !isProjectPath(name))
    if (misplaced !== undefined) {
      return `${JSON.stringify(misplaced)} must be a relative path inside the project, and no setting of git or OpenCode`
    }
  }
  return undefined
}

export function isProjectPath(name: string): boolean {
  const segments = name.split(/[\\/]/)
  return !path.win32.isAbsolute(name) && segments.every((each) => each && each !== ".." && !RESERVED.test(each))
}
