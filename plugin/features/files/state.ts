import type { Slot } from "../../pipeline/session"

interface Signal {
  promise: Promise<void>
  resolve(): void
}

/** A call that names a file, from its check to its result. */
export interface RunningFileCall {
  id: string
  tool: string
  file: string
  checked: Signal
  ended: Signal
  /** The line that follows its result. */
  note?: string
  /** The file's text with the line endings that it should be left with. */
  endings?: string
}

/** What the file guard remembers of a session. */
export class FileState implements Slot {
  /** The latest reply's calls on files that have not ended yet. */
  fileCalls: RunningFileCall[] = []
  /** The files that the model has been shown with line numbers. */
  readonly filesRead = new Set<string>()

  onStep(): void {
    this.fileCalls = []
  }
}
