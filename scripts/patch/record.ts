import { UserError } from "../cli/command"
import type { Checkout, Content } from "./checkout"
import type { Change } from "./later-edits"

export interface AppliedPatch {
  name: string
  digest: string
  files: string[]
}

/** The record holds whole files rather than diffs, so that revert is exact and needs nothing from the series that was applied. */
export interface PatchRecord {
  patches: AppliedPatch[]
  changes: Change[]
}

export const FORMAT = 1

export function recordFile({ home }: Checkout): string {
  return `${home}.toolmend-record.json`
}

export function readRecord(checkout: Checkout): PatchRecord {
  const file = recordFile(checkout)
  const text = checkout.read(file)
  if (text === null) return { patches: [], changes: [] }
  const record = parseStored<PatchRecord>(file, text)
  if (Array.isArray(record?.patches) && Array.isArray(record.changes)) return record
  throw new UserError(`${file} is damaged. Restore the patched files with git, then delete it.`)
}

export function recordText(record: PatchRecord): Content {
  return record.patches.length ? `${JSON.stringify({ format: FORMAT, ...record }, null, 2)}\n` : null
}

/** Parses the record or the journal. Gives `undefined` if it is not JSON, and throws if its format is newer. */
export function parseStored<Stored>(file: string, text: string): Stored | undefined {
  let stored: (Stored & { format?: number }) | null
  try {
    stored = JSON.parse(text) as typeof stored
  } catch {
    return undefined
  }
  if ((stored?.format ?? FORMAT) > FORMAT) throw new UserError(`${file} is from a newer toolmend. Update toolmend.`)
  return stored ?? undefined
}
