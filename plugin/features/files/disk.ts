import { isUtf8 } from "node:buffer"
import { execFile } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { promisify } from "node:util"

const MAX_FILE_BYTES = 16 * 1024 * 1024
/** As in git, a file is binary if it has a NUL this near its start. */
const BINARY_SAMPLE = 8000
const SEARCH_TIMEOUT_MS = 5000
/** A directory that is no repository may be a whole home. */
const MAX_WALKED = 20_000
const BOM = "\uFEFF"

/** For a path that is missing, too long or closed to us. OpenCode reports which. */
function attempt<Result>(run: () => Result): Result | undefined {
  try {
    return run()
  } catch {
    return undefined
  }
}

export function kindOf(file: string): "file" | "directory" | undefined {
  const stats = attempt(() => fs.statSync(file, { throwIfNoEntry: false }))
  return stats && (stats.isDirectory() ? "directory" : "file")
}

export function list(directory: string): string[] {
  return attempt(() => fs.readdirSync(directory)) ?? []
}

/** Follows the links in as much of the path as exists. */
export function realPath(file: string): string {
  const parent = path.dirname(file)
  // To throw for a missing file costs more than to ask first.
  const real = fs.existsSync(file) ? attempt(() => fs.realpathSync.native(file)) : undefined
  return real ?? (parent === file ? file : path.join(realPath(parent), path.basename(file)))
}

/** A file's text without its BOM. Nothing for one that is too large, binary, not UTF-8 or no regular file. */
export function readText(file: string): string | undefined {
  const stats = attempt(() => fs.statSync(file))
  const text =
    stats?.isFile() && stats.size <= MAX_FILE_BYTES ? attempt(() => fs.readFileSync(file, "utf8")) : undefined
  if (text === undefined || text.slice(0, BINARY_SAMPLE).includes("\0")) return undefined
  // Bytes that are not UTF-8 decode to this character, which a file may also hold itself.
  if (text.includes("\uFFFD") && !isUtf8(fs.readFileSync(file))) return undefined
  return text.startsWith(BOM) ? text.slice(1) : text
}

/** Gives a file the line endings of `wanted`, provided that nothing else differs: a formatter may have run. */
export function restoreEndings(file: string, wanted: string): void {
  const found = fs.readFileSync(file, "utf8")
  const text = (found.startsWith(BOM) ? BOM : "") + wanted
  const isSameText = found.replaceAll("\r\n", "\n") === text.replaceAll("\r\n", "\n")
  if (isSameText && found !== text) fs.writeFileSync(file, text)
}

/** The files under `root` that have this name in any case, without those that git ignores. */
export async function filesNamed(root: string, name: string): Promise<string[]> {
  if (!kindOf(path.join(root, ".git"))) return walk(root, name.toLowerCase())
  const pattern = `:(glob,icase)**/${name.replace(/[\\*?[]/g, "\\$&")}`
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", pattern]
  const options = { cwd: root, timeout: SEARCH_TIMEOUT_MS, maxBuffer: MAX_FILE_BYTES, windowsHide: true }
  const { stdout } = await promisify(execFile)("git", args, options)
  const files = [...new Set(stdout.split("\0"))].map((file) => path.join(root, file))
  return files.filter((file) => kindOf(file) === "file")
}

/** Outside a repository there are no ignore rules, so hidden folders and installed packages are skipped. */
async function walk(root: string, name: string): Promise<string[]> {
  const found: string[] = []
  const directories = [root]
  let walked = 0
  for (const directory of directories) {
    const entries = await fs.promises.readdir(directory, { withFileTypes: true }).catch(() => [])
    // What part of a tree holds says nothing about whether a name is unique.
    if ((walked += entries.length) > MAX_WALKED) return []
    for (const entry of entries) {
      const file = path.join(directory, entry.name)
      if (entry.isFile() && entry.name.toLowerCase() === name) found.push(file)
      if (entry.isDirectory() && !/^(?:\.|node_modules$|venv$)/.test(entry.name)) directories.push(file)
    }
  }
  return found
}
