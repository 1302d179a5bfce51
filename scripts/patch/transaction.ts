import fs from "node:fs"
import path from "node:path"
import { removeTemporaryFile, writeAtomically } from "../../plugin/runtime/write-atomically"
import { UserError } from "../cli/command"
import type { Checkout, Content } from "./checkout"
import { stateOfChange, type Change } from "./later-edits"
import { FORMAT, parseStored } from "./record"

/** Written before the first file and deleted after the last, so that a run that died can be undone. */
interface Journal {
  pid: number
  changes: Change[]
}

// Writing takes milliseconds. After this long, a live process with the journal's pid is an unrelated one.
const LONGEST_RUN_MS = 30_000

export function wasInterrupted(checkout: Checkout): boolean {
  return checkout.read(journalFile(checkout)) !== null
}

/** The checkout as it will be once an interrupted run is undone. */
export function asRecovered(checkout: Checkout): Checkout {
  const unfinished = readJournal(checkout)?.changes ?? []
  const read = (file: string) => {
    const change = unfinished.find((each) => each.file === file)
    if (!change) return checkout.read(file)
    const { original } = stateOfChange(change, checkout.read(file))
    if (original !== undefined) return original
    throw new UserError(`${file} was edited after a run was interrupted. Undo that edit, then try again.`)
  }
  return { ...checkout, read }
}

/** Undoes a run that was interrupted, if there was one. */
export function recover(checkout: Checkout): void {
  if (!wasInterrupted(checkout)) return
  const journal = readJournal(checkout)
  const age = Date.now() - fs.statSync(checkout.pathOf(journalFile(checkout))).mtimeMs
  if (journal && journal.pid !== process.pid && age < LONGEST_RUN_MS && isRunning(journal.pid)) throw busy()
  const { read } = asRecovered(checkout)
  const originals = (journal?.changes ?? []).map(({ file }) => ({ file, content: read(file) }))
  for (const { file, content } of originals) put(checkout, file, content)
  fs.rmSync(checkout.pathOf(journalFile(checkout)))
}

/** Makes all of the changes or none. */
export function commit(checkout: Checkout, changes: Change[]): void {
  if (!changes.length) return
  const journal = checkout.pathOf(journalFile(checkout))
  try {
    const text = JSON.stringify({ format: FORMAT, pid: process.pid, changes })
    fs.writeFileSync(journal, text, { flag: "wx", flush: true })
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") throw busy()
    throw unwritten(error)
  }
  if (changes.some(({ file, before }) => checkout.read(file) !== before)) {
    fs.rmSync(journal)
    throw busy()
  }
  try {
    for (const { file, after } of changes) put(checkout, file, after)
  } catch (error) {
    recover(checkout)
    throw unwritten(error)
  }
  fs.rmSync(journal)
}

function journalFile({ home }: Checkout): string {
  return `${home}.toolmend-journal.json`
}

/** A journal that is cut short was being written when the run died, so no file had been touched. */
function readJournal(checkout: Checkout): Journal | undefined {
  const file = journalFile(checkout)
  return parseStored<Journal>(file, checkout.read(file) ?? "")
}

function put(checkout: Checkout, file: string, content: Content): void {
  const target = checkout.pathOf(file)
  removeTemporaryFile(target)
  if (content === null) {
    if (fs.existsSync(target)) fs.rmSync(target)
    removeIfEmpty(path.dirname(target))
  } else if (content !== checkout.read(file)) {
    writeAtomically(target, content)
  }
}

function removeIfEmpty(directory: string): void {
  try {
    fs.rmdirSync(directory)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") return
  }
  removeIfEmpty(path.dirname(directory))
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

function busy(): UserError {
  return new UserError("Something else is writing to this checkout. Nothing was changed; try again in a moment.")
}

function unwritten(error: unknown): UserError {
  return new UserError(`Could not write to the checkout (${(error as Error).message}). Nothing was changed.`)
}
