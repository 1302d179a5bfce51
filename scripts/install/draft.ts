import { isUtf8 } from "node:buffer"
import fs from "node:fs"
import path from "node:path"
import { UserError } from "../cli/command"
import { parseConfig, readConfig, type ConfigFile } from "./config-file"
import { listing } from "./identify"

const BACKUP_SUFFIX = /\.toolmend-\d+\.bak$/

/** Changes to the user's files. All are worked out and checked before the first is written. */
export class Draft {
  private readonly configs = new Map<string, string>()
  /** `undefined` deletes the file. */
  private readonly dropIns = new Map<string, string | undefined>()

  config(file: string): ConfigFile {
    const text = this.configs.get(file)
    return text === undefined ? readConfig(file) : parseConfig(text, file)
  }

  edit(file: string, change: (config: ConfigFile) => string): void {
    const text = change(this.config(file))
    parseConfig(text, file)
    this.configs.set(file, text)
  }

  setDropIn(file: string, content: string | undefined): void {
    this.dropIns.set(file, content)
  }

  /** Writes what differs, and gives a line for each file. */
  save({ dryRun = false } = {}): string[] {
    const differs = ([file, text]: [string, string | undefined]) => text !== contentOf(file)
    const configs = [...this.configs].filter(differs)
    const dropIns = [...this.dropIns].filter((each) => each[1] === undefined || differs(each))
    for (const [file] of configs) checkEditable(file)
    for (const [file] of dropIns) checkWritable(path.dirname(file))
    if (dryRun) return [...configs, ...dropIns].map(([file, text]) => `Would ${text ? "write" : "delete"} ${file}`)
    return [...configs.map((each) => saveConfig(...each)), ...dropIns.map((each) => saveDropIn(...each))]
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
  const backup = fs.existsSync(file) ? backUp(file) : undefined
  fs.mkdirSync(path.dirname(file), { recursive: true })
  // In place, so that links, owner and mode stay as they are.
  fs.writeFileSync(file, text)
  return backup ? `Changed ${file} (backup: ${path.basename(backup)})` : `Created ${file}`
}

function saveDropIn(file: string, content: string | undefined): string {
  // It may be a link into a clone, which must not be written through.
  fs.rmSync(file, { force: true })
  if (content === undefined) return `Deleted ${file}`
  fs.mkdirSync(path.dirname(file), { recursive: true })
  fs.writeFileSync(file, content)
  return `Wrote ${file}`
}

/** Never overwrites an earlier backup. The copy has the config's mode, since a config may hold keys. */
function backUp(file: string): string {
  const content = contentOf(file)
  for (let number = 1; ; number++) {
    const backup = `${file}.toolmend-${number}.bak`
    if (!fs.existsSync(backup)) fs.copyFileSync(file, backup, fs.constants.COPYFILE_EXCL)
    if (contentOf(backup) === content) return backup
  }
}

function checkEditable(file: string): void {
  if (fs.existsSync(file) && !isUtf8(fs.readFileSync(file))) {
    throw new UserError(`${file} is not UTF-8 text, so editing could damage it. Save it as UTF-8. Nothing was changed.`)
  }
  checkWritable(file)
  checkWritable(path.dirname(file))
}

function checkWritable(target: string): void {
  if (!fs.existsSync(target)) return checkWritable(path.dirname(target))
  try {
    fs.accessSync(target, fs.constants.W_OK)
  } catch {
    throw new UserError(`${target} is read-only. Nothing was changed.`)
  }
}
