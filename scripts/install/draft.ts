import { isUtf8 } from "node:buffer"
import fs from "node:fs"
import path from "node:path"
import { realPath } from "../../plugin/runtime/disk"
import { UserError } from "../cli/command"
import { backUp, backupDirectory, backupsOf } from "./backups"
import { parseConfig, readConfig, type ConfigFile } from "./config-file"
import { listing } from "./identify"
import { replaceFile } from "./replace-file"

/** What is left of a config that `install` created, once its entry is gone. */
const EMPTY_CONFIG = "{\n}\n"

/** Changes to the user's files. All are worked out and checked before the first is written. */
export class Draft {
  private readonly configs = new Map<string, string>()
  /** The files that toolmend generates. A value of `undefined` means that the file is to be deleted. */
  private readonly generated = new Map<string, string | undefined>()
  private readonly folders: string[] = []

  config(file: string): ConfigFile {
    const text = this.configs.get(file)
    return text === undefined ? readConfig(file) : parseConfig(text, file)
  }

  /** Configs are saved in the order of their first edits, so when an entry moves, edit its new config first. */
  edit(file: string, change: (config: ConfigFile) => string): void {
    const text = change(this.config(file))
    parseConfig(text, file)
    this.configs.set(file, text)
  }

  setGenerated(file: string, content: string | undefined): void {
    this.generated.set(file, content)
  }

  removeIfEmpty(folder: string): void {
    this.folders.push(folder)
  }

  /** Throws if a file could not be written, so that `save` does not stop halfway. */
  check(): void {
    for (const [file] of [...this.configs].filter(differs)) checkEditable(file)
    for (const file of this.generated.keys()) checkWritable(path.dirname(file))
  }

  /**
   * Writes what differs from the disk, and gives a line for each file. The plugin is written before the entry that
   * names it and deleted after, so OpenCode still starts if the command is killed at any point.
   */
  save({ dryRun = false } = {}): string[] {
    this.check()
    const configs = [...this.configs].filter(differs)
    const written = [...this.generated].filter((each): each is [string, string] => each[1] !== undefined)
    const changed = written.filter(differs)
    const deleted = [...this.generated.keys()].filter((file) => this.generated.get(file) === undefined)
    if (dryRun) {
      const writes = [...changed, ...configs].map(([file]) => `Would write ${file}`)
      return [...writes, ...deleted.map((file) => `Would delete ${file}`)]
    }
    const lines = [
      ...changed.map((each) => saveGenerated(...each)),
      ...configs.map((each) => saveConfig(...each)),
      ...deleted.map(remove),
    ]
    for (const folder of this.folders) if (!isLink(folder) && !listing(folder).length) fs.rmdirSync(folder)
    return lines
  }
}

export function contentOf(file: string): string | undefined {
  return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : undefined
}

function differs([file, text]: [string, string | undefined]): boolean {
  return text !== contentOf(file)
}

function saveConfig(file: string, text: string): string {
  // A config that `install` created has no backup. It is deleted once it is empty again.
  const isToDelete = text === EMPTY_CONFIG && !isLink(file) && !backupsOf(file).length
  const hasOptions = /\{[^]*\{/.test(contentOf(file) ?? "")
  const needsBackup = isToDelete ? hasOptions : fs.existsSync(file)
  const backup = needsBackup ? ` (backup: ${backUp(file)})` : ""
  if (isToDelete) return remove(file) + backup
  replaceFile(file, text)
  return `${backup ? "Changed" : "Created"} ${file}${backup}`
}

function saveGenerated(file: string, content: string): string {
  // The file may be a link into a clone of toolmend. Writing through it would overwrite the clone's source.
  if (isLink(file)) fs.rmSync(file)
  replaceFile(file, content)
  return `Wrote ${file}`
}

function remove(file: string): string {
  fs.rmSync(file, { force: true })
  return `Deleted ${file}`
}

function checkEditable(file: string): void {
  if (isLink(file) && !fs.existsSync(file)) {
    throw new UserError(`${file} links to ${fs.readlinkSync(file)}, which does not exist. Nothing was changed.`)
  }
  if (fs.existsSync(file) && !isUtf8(fs.readFileSync(file))) {
    throw new UserError(`${file} is not UTF-8 text, so editing could damage it. Save it as UTF-8. Nothing was changed.`)
  }
  // The new text is first written beside the file that a link leads to.
  for (const target of [file, path.dirname(realPath(file))]) checkWritable(target)
  if (fs.existsSync(file)) checkWritable(backupDirectory)
}

function checkWritable(target: string): void {
  const parent = path.dirname(target)
  if (!fs.existsSync(target) && parent !== target) return checkWritable(parent)
  try {
    fs.accessSync(target, fs.constants.W_OK)
  } catch {
    throw new UserError(`${target} is read-only. Nothing was changed.`)
  }
}

function isLink(file: string): boolean {
  return fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ?? false
}
