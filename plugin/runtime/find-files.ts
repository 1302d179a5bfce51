import { execFile } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { promisify } from "node:util"
import { attempt } from "./disk"

const MAX_LISTING_BYTES = 16 * 1024 * 1024
const SEARCH_TIMEOUT_MS = 5000
/** A directory that is not a repository may be as large as a whole home directory. */
const MAX_WALKED = 20_000

export function kindOf(file: string): "file" | "directory" | undefined {
  const stats = attempt(() => fs.statSync(file, { throwIfNoEntry: false }))
  return stats && (stats.isDirectory() ? "directory" : "file")
}

/** The files under `root` that have this name in any case, without those that git ignores. */
export async function filesNamed(root: string, name: string): Promise<string[]> {
  if (!kindOf(path.join(root, ".git"))) return walk(root, name.toLowerCase())
  const pattern = `:(glob,icase)**/${name.replace(/[\\*?[]/g, "\\$&")}`
  const options = { cwd: root, timeout: SEARCH_TIMEOUT_MS, maxBuffer: MAX_LISTING_BYTES, windowsHide: true }
  const git = (...flags: string[]) => promisify(execFile)("git", ["ls-files", "-z", ...flags, "--", pattern], options)
  // git looks into submodules only when it lists tracked files alone.
  const listings = await Promise.all([git("--cached", "--recurse-submodules"), git("--others", "--exclude-standard")])
  const files = [...new Set(listings.flatMap(({ stdout }) => stdout.split("\0")))].map((file) => path.join(root, file))
  return files.filter((file) => kindOf(file) === "file")
}

/** Outside a repository there are no ignore rules, so hidden folders and installed packages are skipped. */
async function walk(root: string, name: string): Promise<string[]> {
  const found: string[] = []
  const directories = [root]
  let walked = 0
  for (const directory of directories) {
    const entries = await fs.promises.readdir(directory, { withFileTypes: true }).catch(() => [])
    // A partial search cannot tell whether a name is unique.
    if ((walked += entries.length) > MAX_WALKED) return []
    for (const entry of entries) {
      const file = path.join(directory, entry.name)
      if (entry.isFile() && entry.name.toLowerCase() === name) found.push(file)
      if (entry.isDirectory() && !/^(?:\.|node_modules$|venv$)/.test(entry.name)) directories.push(file)
    }
  }
  return found
}
