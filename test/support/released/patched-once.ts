import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { loadSeries } from "../../../scripts/patch/series"
import type { Build } from "../../../scripts/sandbox/sandbox"
import { patchRelease } from "./patch-release"

const made = new Map<string, string>()
const directories: string[] = []

/** A release with its series applied. It is made when a test first needs it. */
export function patchedOnce({ executable, major }: Build): string {
  if (made.has(executable)) return made.get(executable)!
  const series = loadSeries(path.resolve(import.meta.dirname, "../../.."), major)
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-patched-"))
  directories.push(directory)
  made.set(executable, patchRelease(executable, series, directory))
  return made.get(executable)!
}

export function removePatched(): void {
  for (const directory of directories.splice(0)) fs.rmSync(directory, { recursive: true })
  made.clear()
}

process.on("exit", removePatched)
