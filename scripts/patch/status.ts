import type { Checkout } from "./checkout"
import { stateOfChange } from "./later-edits"
import { readRecord } from "./record"
import type { Patch } from "./series"

export type State = "applied" | "not applied" | "outdated" | "incomplete" | "retired" | "fixed upstream"

export interface Status {
  /** For the series, then for applied patches that have left it. */
  states: Map<string, State>
  /** Patched files that the user has edited since. */
  edited: string[]
}

export function statusOf(checkout: Checkout, series: Patch[]): Status {
  const record = readRecord(checkout)
  const changeStates = new Map(
    record.changes.map((change) => [change.file, stateOfChange(change, checkout.read(change.file)).kind]),
  )
  const states = new Map<string, State>(
    series.map((patch) => [patch.name, patch.isUpstream ? "fixed upstream" : "not applied"]),
  )
  for (const { name, digest, files } of record.patches) {
    const current = series.find((patch) => patch.name === name)
    if (!current || current.isUpstream) states.set(name, "retired")
    else if (files.some((file) => changeStates.get(file) === "gone")) states.set(name, "incomplete")
    else states.set(name, current.digest === digest ? "applied" : "outdated")
  }
  const edited = [...changeStates]
    .filter(([, state]) => state === "edited" || state === "conflict")
    .map(([file]) => file)
  return { states, edited }
}
