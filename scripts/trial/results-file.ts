import { createHash } from "node:crypto"
import fs from "node:fs"
import { UserError } from "../cli/command"
import type { Score } from "./attempt"

const FORMAT_VERSION = 1

interface Line {
  version: number
  /** A digest of everything that the run depended on. */
  conditions: string
  score: Score
}

/** The score of each finished run, one on a line, so that a trial can go on where it was interrupted. */
export class ResultsFile {
  private readonly scores = new Map<string, Score>()

  constructor(private readonly file: string) {
    let text: string
    try {
      // Finds out now, and not after the first run, that the file cannot be written.
      fs.appendFileSync(file, "")
      text = fs.readFileSync(file, "utf8")
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException
      throw new UserError(`cannot keep the results in ${file} (${code}). Name another file with --results.`)
    }
    const lines = text.split("\n").filter((line) => line.trim())
    if (!lines.every((line) => line.startsWith('{"version":'.slice(0, line.length)))) {
      throw new UserError(`${file} holds something other than a trial's results. Name another file with --results.`)
    }
    for (const line of lines) {
      try {
        const { conditions, score } = JSON.parse(line) as Line
        this.scores.set(conditions, score)
      } catch {
        // A trial that was killed may have left half a line. That run is made again.
      }
    }
    if (text && !text.endsWith("\n")) fs.appendFileSync(file, "\n")
  }

  get(conditions: object): Score | undefined {
    return this.scores.get(digestOf(conditions))
  }

  add(conditions: object, score: Score): void {
    const line: Line = { version: FORMAT_VERSION, conditions: digestOf(conditions), score }
    fs.appendFileSync(this.file, `${JSON.stringify(line)}\n`)
  }
}

function digestOf(conditions: object): string {
  return createHash("sha256").update(JSON.stringify(conditions)).digest("base64url")
}
