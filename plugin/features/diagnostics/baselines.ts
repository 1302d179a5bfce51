import type { LspError } from "./format"

/** An error that has been reported. It is `seen` once the model no longer needs to be shown it. */
export interface Known extends LspError {
  seen: boolean
}

/** A file as it was when its errors were last reported in one session. */
export interface Baseline {
  text: string | undefined
  errors: Known[]
  /** The only report so far was empty. A language server that is still starting gives that for a broken file too. */
  isUnconfirmed: boolean
}

const MAX_CHARACTERS = 16_000_000
const OVERHEAD_OF_A_RECORD = 100

/** The baselines of all sessions. Over the memory budget the oldest are dropped, and their errors are shown again. */
export class Baselines {
  private readonly entries = new Map<string, { baseline: Baseline; size: number }>()
  private total = 0

  constructor(private readonly budget: number = MAX_CHARACTERS) {}

  get(sessionID: string, file: string): Baseline | undefined {
    return this.entries.get(`${sessionID}\0${file}`)?.baseline
  }

  /** `undefined` forgets the file. */
  set(sessionID: string, file: string, baseline: Baseline | undefined): void {
    const key = `${sessionID}\0${file}`
    this.remove(key)
    if (!baseline) return
    const fixed = OVERHEAD_OF_A_RECORD + key.length + (baseline.text?.length ?? 0)
    const size = baseline.errors.reduce((sum, error) => sum + OVERHEAD_OF_A_RECORD + error.message.length, fixed)
    if (size > this.budget) return
    this.entries.set(key, { baseline, size })
    this.total += size
    for (const oldest of this.entries.keys()) {
      if (this.total <= this.budget) break
      this.remove(oldest)
    }
  }

  forget(sessionID: string): void {
    for (const key of this.entries.keys()) if (key.startsWith(`${sessionID}\0`)) this.remove(key)
  }

  private remove(key: string): void {
    this.total -= this.entries.get(key)?.size ?? 0
    this.entries.delete(key)
  }
}
