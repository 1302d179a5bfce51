import { isUtf8 } from "node:buffer"
import fs from "node:fs"
import { attempt } from "../../runtime/disk"

const BOM = "\uFEFF"

export function list(directory: string): string[] {
  return attempt(() => fs.readdirSync(directory)) ?? []
}

/** Whether a file has bytes that would not survive being decoded and written back as UTF-8. */
export function hasOtherEncoding(file: string): boolean {
  return attempt(() => fs.statSync(file).isFile() && !isUtf8(fs.readFileSync(file))) ?? false
}

/** Gives a file the line endings of `wanted`, provided that nothing else differs: a formatter may have run. */
export function restoreEndings(file: string, wanted: string): void {
  const found = fs.readFileSync(file, "utf8")
  const text = (found.startsWith(BOM) ? BOM : "") + wanted
  const isSameText = found.replaceAll("\r\n", "\n") === text.replaceAll("\r\n", "\n")
  if (isSameText && found !== text) fs.writeFileSync(file, text)
}
