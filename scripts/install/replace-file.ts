import fs from "node:fs"
import path from "node:path"
import writeFileAtomic from "write-file-atomic"
import { UserError } from "../cli/command"

/** Leaves the old file or the new one, whatever happens. A symlink, the owner and by default the mode stay. */
export function replaceFile(file: string, content: string, mode?: number): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true })
    // The library's own write takes a short count for success, and a disk that fills up gives one.
    writeFileAtomic.sync(file, "", { mode, tmpfileCreated: (temporary) => fs.writeFileSync(temporary, content) })
  } catch (error) {
    throw new UserError(`could not write ${file}, which is as it was: ${(error as Error).message}.`)
  }
}
