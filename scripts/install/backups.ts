/**
 * Earlier versions of the configs that toolmend has edited. A config may hold API keys, and its folder is often a git
 * repository, so backups are kept in OpenCode's data directory, where only the user can read them.
 */
import { createHash } from "node:crypto"
import fs from "node:fs"
import path from "node:path"
import { attempt, realPath } from "../../plugin/runtime/disk"
import { dataDirectory } from "../../plugin/runtime/paths"
import { listing } from "./identify"
import { replaceFile } from "./replace-file"

export const backupDirectory: string = path.join(dataDirectory, "toolmend-backups")

const SUFFIX = /\.toolmend-\d+\.bak$/

/** Copies `source` among the backups of `config`, and gives the copy's path. No earlier backup is overwritten. */
export function backUp(config: string, source: string = config): string {
  const content = fs.readFileSync(source)
  const folder = folderFor(config)
  // Some users keep their whole home directory in git.
  const ignoreFile = path.join(backupDirectory, ".gitignore")
  if (!fs.existsSync(ignoreFile)) replaceFile(ignoreFile, "*\n")
  fs.chmodSync(backupDirectory, 0o700)
  for (let number = 1; ; number++) {
    const backup = path.join(folder, `${path.basename(config)}.toolmend-${number}.bak`)
    if (!fs.existsSync(backup)) replaceFile(backup, content, 0o600)
    if (fs.readFileSync(backup).equals(content)) return backup
  }
}

/** All backups of a config, including those that still lie beside it. */
export function backupsOf(config: string): string[] {
  const backups = [folderFor(config), path.dirname(config)].flatMap(backupsIn)
  return backups.filter((backup) => path.basename(configOf(backup)) === path.basename(config))
}

/** Moves the backups that earlier releases left beside the configs in `directories`, and gives the lines to print. */
export function moveOldBackups(directories: string[], { dryRun = false } = {}): string[] {
  const backups = [...new Set(directories.map(realPath))].flatMap(backupsIn)
  if (dryRun) return backups.map((backup) => `Would move ${backup} to ${backupDirectory}`)
  const lines = backups.map((backup) => {
    try {
      const moved = backUp(configOf(backup), backup)
      fs.rmSync(backup)
      return `Moved ${backup} to ${moved}`
    } catch (error) {
      return `Could not move ${backup} (${(error as Error).message}). Move or delete it yourself.`
    }
  })
  return lines.length
    ? [...lines, "A backup holds its config's API keys. If one was committed, replace those keys."]
    : []
}

/** Oldest first. */
function backupsIn(directory: string): string[] {
  // A parent of the project may be closed to this user.
  const backups = attempt(() => listing(directory).filter((file) => SUFFIX.test(file) && fs.lstatSync(file).isFile()))
  return (backups ?? []).sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
}

function configOf(backup: string): string {
  return backup.replace(SUFFIX, "")
}

/** The name of the config's folder helps the user to find a backup, and the digest keeps equal names apart. */
function folderFor(config: string): string {
  const directory = realPath(path.dirname(config))
  const digest = createHash("sha256").update(directory).digest("hex").slice(0, 12)
  return path.join(backupDirectory, `${path.basename(directory).replace(/^\./, "").slice(0, 40)}-${digest}`)
}
