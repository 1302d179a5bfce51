import fs from "node:fs"
import path from "node:path"
import { attempt, realPath } from "./disk"

/**
 * Writes a temporary file and renames it over `file`, so that a crash or a full disk leaves the old content or the new.
 * A symbolic link stays a link, and the file keeps its owner and, unless `mode` is given, its mode.
 * Other hard links to the file, such as a package manager's cache, keep the old content.
 *
 * It is not a library's, because the patches carry it into OpenCode and add no dependency.
 */
export function writeAtomically(file: string, content: string | Uint8Array, mode?: number): void {
  const target = realPath(file)
  const temporary = temporaryFileOf(target)
  const existing = fs.statSync(target, { throwIfNoEntry: false })
  const finalMode = mode ?? existing?.mode
  fs.mkdirSync(path.dirname(target), { recursive: true })
  removeTemporaryFile(target)
  try {
    fs.writeFileSync(temporary, content, { mode: finalMode, flag: "wx", flush: true })
    // Only root may give a file away. For other users, this keeps the group where it can.
    if (existing) attempt(() => fs.chownSync(temporary, existing.uid, existing.gid))
    // The umask narrowed the mode at creation. Some file systems have no modes to set.
    if (finalMode !== undefined) attempt(() => fs.chmodSync(temporary, finalMode))
    fs.renameSync(temporary, target)
  } catch (error) {
    removeTemporaryFile(target)
    throw error
  }
}

/** Deletes what a process left behind if it was killed while it wrote `file`. */
export function removeTemporaryFile(file: string): void {
  const temporary = temporaryFileOf(realPath(file))
  if (fs.lstatSync(temporary, { throwIfNoEntry: false })) fs.rmSync(temporary)
}

/** The name is fixed, so that the next run finds a leftover, even one of an earlier release. */
function temporaryFileOf(target: string): string {
  return `${target}.toolmend-new`
}
