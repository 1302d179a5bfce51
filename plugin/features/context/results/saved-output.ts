import { randomBytes } from "node:crypto"
import fs from "node:fs"
import path from "node:path"
import { dataDirectory } from "../../../runtime/paths"

/** OpenCode keeps its own truncated outputs here, and lets the model read them without asking. */
const DIRECTORY = path.join(dataDirectory, "tool-output")

/**
 * Saves a text for the model to read in parts, and returns the file's path. The file is named like OpenCode's own, with
 * the time in its first twelve digits, so that OpenCode deletes it with those after seven days.
 */
export function saveOutput(text: string, directory = DIRECTORY): string {
  const time = BigInt.asUintN(48, BigInt(Date.now()) << 12n)
  const file = path.join(directory, `tool_${time.toString(16).padStart(12, "0")}${randomBytes(4).toString("hex")}`)
  fs.mkdirSync(directory, { recursive: true, mode: 0o700 })
  fs.writeFileSync(file, text, { mode: 0o600, flag: "wx" })
  return file
}
