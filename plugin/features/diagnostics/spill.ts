import { createHash, randomBytes } from "node:crypto"
import fs from "node:fs"
import path from "node:path"

// As long as OpenCode keeps its own truncated outputs.
const MAX_AGE_MS = 7 * 24 * 60 * 60 * 1000
const MAX_FILES_OF_A_SESSION = 50
const NAME = /^toolmend-lsp-[0-9a-f]{8}-[0-9a-f]{12}\.txt$/

/** The files that hold the errors for which a result has no room. Their directory may be shared with anything. */
export class Spills {
  constructor(private readonly directory: string) {}

  /** Returns the new file's path, or throws. */
  write(sessionID: string, text: string): string {
    const own = this.list(prefixOf(sessionID)).sort((one, other) => other.modified - one.modified)
    for (const { file } of own.slice(MAX_FILES_OF_A_SESSION - 1)) remove(file)
    const file = path.join(this.directory, `${prefixOf(sessionID)}${randomBytes(6).toString("hex")}.txt`)
    fs.mkdirSync(this.directory, { recursive: true, mode: 0o700 })
    fs.writeFileSync(file, text, { mode: 0o600, flag: "wx" })
    return file
  }

  removeSession(sessionID: string): void {
    for (const { file } of this.list(prefixOf(sessionID))) remove(file)
  }

  removeExpired(): void {
    for (const { file, modified } of this.list("")) if (modified < Date.now() - MAX_AGE_MS) remove(file)
  }

  private list(prefix: string): { file: string; modified: number }[] {
    try {
      return fs
        .readdirSync(this.directory)
        .filter((name) => name.startsWith(prefix) && NAME.test(name))
        .map((name) => path.join(this.directory, name))
        .map((file) => ({ file, modified: fs.lstatSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    } catch {
      // There is nothing to clean up in a directory that is missing or closed to us.
      return []
    }
  }
}

/** The session is in the name, so that its files can be found after a restart. */
function prefixOf(sessionID: string): string {
  return `toolmend-lsp-${createHash("sha256").update(sessionID).digest("hex").slice(0, 8)}-`
}

function remove(file: string): void {
  try {
    fs.unlinkSync(file)
  } catch {
    // Another process was first, or the file is another user's.
  }
}
