import fs from "node:fs"
import path from "node:path"
import { readText } from "../../runtime/disk"

/** The lines of a larger file are not followed through edits. Its errors are matched by position, then by message. */
const MAX_TEXT_BYTES = 4 * 1024 * 1024

/** The text whose lines are followed: "" if there is no such file, `undefined` if it is too large or unreadable. */
export function sourceOf(file: string): string | undefined {
  return readText(file, { maxBytes: MAX_TEXT_BYTES, lossy: true }) ?? (fs.existsSync(file) ? undefined : "")
}

/** The name under which the language servers know a file. On Windows it can differ from the model's in case. */
export function keyOf(file: string, known: Map<string, unknown>): string {
  if (known.has(file)) return file
  const resolved = path.resolve(file)
  if (process.platform !== "win32") return resolved
  return [...known.keys()].find((key) => path.relative(key, resolved) === "") ?? resolved
}
