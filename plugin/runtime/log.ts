import fs from "node:fs"
import path from "node:path"

/** Appends `<time> <event> <part> ...`. A string part is a bare word; an object gives `key=value` words. */
export type Log = (event: string, ...parts: (string | LogFields)[]) => void
export type LogFields = Record<string, string | number | boolean | undefined>

const MAX_FILE_BYTES = 1024 * 1024
const MAX_WORD_LENGTH = 200

/** A full file moves to `<file>.1`, replacing the one before it. */
export function openLog(file: string): Log {
  return (event, ...parts) => {
    const words = parts.flatMap((part) => (typeof part === "string" ? word(part) : fieldWords(part)))
    const line = [new Date().toISOString(), event, ...words].join(" ") + "\n"
    try {
      const size = fs.statSync(file, { throwIfNoEntry: false })?.size
      if (size === undefined) fs.mkdirSync(path.dirname(file), { recursive: true })
      else if (size + line.length > MAX_FILE_BYTES) fs.renameSync(file, `${file}.1`)
      fs.appendFileSync(file, line, { mode: 0o600 })
    } catch {
      // A log that cannot be written must never fail a call.
    }
  }
}

function fieldWords(fields: LogFields): string[] {
  return Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : `${key}=${word(String(value))}`))
}

/** Percent-encodes whatever could end a word, start a line or steer a terminal. */
function word(text: string): string {
  const escape = (character: string) => Buffer.from(character).toString("hex").toUpperCase().replace(/../g, "%$&")
  return text.slice(0, MAX_WORD_LENGTH).replace(/[^!-~]|[%=]/gu, escape)
}
