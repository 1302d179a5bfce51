import { isUtf8 } from "node:buffer"
import fs from "node:fs"
import path from "node:path"

const MAX_TEXT_BYTES = 16 * 1024 * 1024
/** As in git, a file is binary if it has a NUL this near its start. */
const BINARY_SAMPLE = 8000

/** Gives `undefined` when a file operation throws, as it does for a path that is missing, too long or forbidden. */
export function attempt<Result>(run: () => Result): Result | undefined {
  try {
    return run()
  } catch {
    return undefined
  }
}

/** Resolves the symbolic links in as much of the path as exists. */
export function realPath(file: string): string {
  const parent = path.dirname(file)
  // Asking first is cheaper than the exception for a missing file.
  const real = fs.existsSync(file) ? attempt(() => fs.realpathSync.native(file)) : undefined
  return real ?? (parent === file ? file : path.join(realPath(parent), path.basename(file)))
}

interface ReadOptions {
  maxBytes?: number
  /** Also read a file that is binary or not UTF-8. Such text must never be written back. */
  lossy?: boolean
}

/**
 * A file's text without its BOM. Gives `undefined` for anything but a readable UTF-8 text file within the size limit.
 */
export function readText(
  file: string,
  { maxBytes = MAX_TEXT_BYTES, lossy = false }: ReadOptions = {},
): string | undefined {
  return attempt(() => {
    const stats = fs.statSync(file, { throwIfNoEntry: false })
    if (!stats?.isFile() || stats.size > maxBytes) return undefined
    const text = fs.readFileSync(file, "utf8")
    if (!lossy && text.slice(0, BINARY_SAMPLE).includes("\0")) return undefined
    // Bytes that are not UTF-8 decode to U+FFFD, but a valid file may hold that character too.
    if (!lossy && text.includes("\uFFFD") && !isUtf8(fs.readFileSync(file))) return undefined
    return text.startsWith("\uFEFF") ? text.slice(1) : text
  })
}
