import fs from "node:fs"
import path from "node:path"

/** Lines of a larger file are not followed: errors match by position, then by message, so twins may be mixed up. */
const MAX_TEXT_BYTES = 4 * 1024 * 1024

/** A file's text: "" if there is no such file, `undefined` if it is too large or cannot be read. */
export function readText(file: string): string | undefined {
  try {
    const stats = fs.statSync(file, { throwIfNoEntry: false })
    if (!stats) return ""
    return stats.isFile() && stats.size <= MAX_TEXT_BYTES ? fs.readFileSync(file, "utf8") : undefined
  } catch {
    return undefined
  }
}

/** The name under which the language servers know a file. On Windows it can differ from the model's in case. */
export function keyOf(file: string, known: Map<string, unknown>): string {
  if (known.has(file)) return file
  const resolved = path.resolve(file)
  if (process.platform !== "win32") return resolved
  return [...known.keys()].find((key) => path.relative(key, resolved) === "") ?? resolved
}
