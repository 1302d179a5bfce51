import type { Files, Task } from "./tasks"

/** How a run left the project. */
export interface Verdict {
  finished: boolean
  damagedFiles: number
  hasWorkLeft: boolean
}

/** Judges one of the built-in tasks, which have a single right answer. */
export function judge(task: Task, actual: Files): Verdict {
  return {
    finished: isFinished(task, actual),
    damagedFiles: damagedFiles(task, actual).length,
    hasWorkLeft: hasWorkLeft(task, actual),
  }
}

/** Whether the project has exactly the expected files, ignoring whitespace at a file's end and the layout of JSON. */
export function isFinished({ files, expected }: Task, actual: Files): boolean {
  const wanted = Object.entries({ ...files, ...expected })
  const matches = ([name, text]: [string, string]) => normalised(name, actual[name] ?? "") === normalised(name, text)
  return Object.keys(actual).length === wanted.length && wanted.every(matches)
}

/** The files that the project had, and that are now neither untouched nor right. */
export function damagedFiles({ files, expected }: Task, actual: Files): string[] {
  return Object.keys(files).filter((name) => {
    const now = actual[name]
    const accepted = [files[name], expected[name]].filter((text) => text !== undefined)
    return now === undefined || !accepted.some((text) => normalised(name, text) === normalised(name, now))
  })
}

/** Whether a file that the task is about was neither made nor changed. */
export function hasWorkLeft({ files, expected }: Task, actual: Files): boolean {
  return Object.keys(expected).some((name) => actual[name] === files[name])
}

/** The text without the differences that do not count. */
function normalised(name: string, text: string): string {
  if (!name.endsWith(".json")) return text.trimEnd()
  try {
    return JSON.stringify(JSON.parse(text))
  } catch {
    return text
  }
}
