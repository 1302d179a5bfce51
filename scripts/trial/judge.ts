import type { Files, Task } from "./tasks"

/** Whether the project holds just what the task asked for. Space at a file's end, and JSON's layout, are free. */
export function isFinished({ files, expected }: Task, actual: Files): boolean {
  const wanted = Object.entries({ ...files, ...expected })
  const holds = ([name, text]: [string, string]) => essence(name, actual[name] ?? "") === essence(name, text)
  return Object.keys(actual).length === wanted.length && wanted.every(holds)
}

/** The files that the project had, and that are now neither untouched nor right. */
export function damagedFiles({ files, expected }: Task, actual: Files): string[] {
  return Object.keys(files).filter((name) => {
    const now = actual[name]
    const sound = [files[name], expected[name]].filter((text) => text !== undefined)
    return now === undefined || !sound.some((text) => essence(name, text) === essence(name, now))
  })
}

/** Whether a file that the task is about was neither made nor changed. */
export function hasWorkLeft({ files, expected }: Task, actual: Files): boolean {
  return Object.keys(expected).some((name) => actual[name] === files[name])
}

function essence(name: string, text: string): string {
  if (!name.endsWith(".json")) return text.trimEnd()
  try {
    return JSON.stringify(JSON.parse(text))
  } catch {
    return text
  }
}
