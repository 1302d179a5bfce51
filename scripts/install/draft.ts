import { isUtf8 } from "node:buffer"
import fs from "node:fs"
import path from "node:path"
import { realPath } from "../../plugin/runtime/disk"
import { UserError } from "../cli/command"
import { parseConfig, readConfig, type ConfigFile } from "./config-file"
import { listing } from "./identify"
import { replaceFile } from "./replace-file"

const BACKUP_SUFFIX = /\.toolmend-\d+\.bak$/

/** What is left of a config that `install` created, once its entry is gone. */
const HUSK = "{\n}\n"

/** Changes to the user's files. All are worked out and checked before the first is written. */
export class Draft {
  private readonly configs = new Map<string, string>()
  /** Files of our own making. `undefined` deletes one. */
  private readonly generated = new Map<string, string | undefined>()
  private readonly folders: string[] = []

  config(file: string): ConfigFile {
    const text = this.configs.get(file)
    return text === undefined ? readConfig(file) : parseConfig(text, file)
  }

  /** Configs are saved in the order of their first edits, so edit the one that gains something first. */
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

  /** Writes what differs, and gives a line for each file. Stopped at any point, it leaves a set-up that works. */
  save({ dryRun = false } = {}): string[] {
    const differs = ([file, text]: [string, string | undefined]) => text !== contentOf(file)
    const configs = [...this.configs].filter(differs)
    const written = [...this.generated].filter((each): each is [string, string] => each[1] !== undefined)
    const changed = written.filter(differs)
    const deleted = [...this.generated.keys()].filter((file) => this.generated.get(file) === undefined)
    for (const [file] of configs) checkEditable(file)
    for (const file of this.generated.keys()) checkWritable(path.dirname(file))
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

/** The earlier versions of a config that we have kept. */
export function backupsOf(file: string): string[] {
  return listing(path.dirname(file)).filter((each) => each !== file && each.replace(BACKUP_SUFFIX, "") === file)
}

export function contentOf(file: string): string | undefined {
  return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : undefined
}

function saveConfig(file: string, text: string): string {
  // A config that was there before `install` has a backup.
  const wasCreated = text === HUSK && !isLink(file) && !backupsOf(file).length
  const hasOptions = /\{[^]*\{/.test(contentOf(file) ?? "")
  const isWorthKeeping = wasCreated ? hasOptions : fs.existsSync(file)
  const backup = isWorthKeeping ? ` (backup: ${path.basename(backUp(file))})` : ""
  if (wasCreated) return remove(file) + backup
  replaceFile(file, text)
  return `${backup ? "Changed" : "Created"} ${file}${backup}`
}

function saveGenerated(file: string, content: string): string {
  // It may be a link into a clone, which must not be written through.
  if (isLink(file)) fs.rmSync(file)
  replaceFile(file, content)
  return `Wrote ${file}`
}

function remove(file: string): string {
  fs.rmSync(file, { force: true })
  return `Deleted ${file}`
}

/** Never overwrites an earlier backup. The copy has the config's mode, since a config may hold keys. */
function backUp(file: string): string {
  const content = fs.readFileSync(file, "utf8")
  for (let number = 1; ; number++) {
    const backup = `${file}.toolmend-${number}.bak`
    if (!fs.existsSync(backup)) replaceFile(backup, content, fs.statSync(file).mode)
    if (contentOf(backup) === content) return backup
  }
}

function checkEditable(file: string): void {
  if (isLink(file) && !fs.existsSync(file)) {
    throw new UserError(`${file} links to ${fs.readlinkSync(file)}, which does not exist. Nothing was changed.`)
  }
  if (fs.existsSync(file) && !isUtf8(fs.readFileSync(file))) {
    throw new UserError(`${file} is not UTF-8 text, so editing could damage it. Save it as UTF-8. Nothing was changed.`)
  }
  // The backup goes beside a link, and the new text beside its target.
  for (const target of [file, path.dirname(file), path.dirname(realPath(file))]) checkWritable(target)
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
