import { execFileSync } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { randomFrom, seedBreak } from "./breaks"
import { languageOf, rejected } from "./compilers"
import { filesIn, git } from "./history"

const MAX_FILES = 25

/** Of `tries` seeded breaks in files that the compiler accepts, those that it rejects. */
export function seededBreaks(repository: string, language: string, tries: number, seed: number) {
  const random = randomFrom(seed)
  const files = filesIn(repository, (file) => languageOf(file) === language)
    .map((source) => ({ ...source, order: random() }))
    .sort((a, b) => a.order - b.order)
    .slice(0, MAX_FILES)
  if (!files.length) return []
  const checkout = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-replay-"))
  try {
    execFileSync("tar", ["-xC", checkout], { input: git(repository, ["archive", "HEAD"]) })
    const wasRejected = rejected(language, files, checkout)
    const valid = files.filter((_, index) => !wasRejected[index])
    const broken = Array.from({ length: valid.length && tries }, (_, index) => valid[index % valid.length]).flatMap(
      ({ file, text: before }) => {
        const seeded = seedBreak(before, random)
        return seeded ? { ...seeded, file, before } : []
      },
    )
    const isRejected = rejected(language, broken, checkout)
    return broken.filter((_, index) => isRejected[index])
  } finally {
    fs.rmSync(checkout, { recursive: true })
  }
}
