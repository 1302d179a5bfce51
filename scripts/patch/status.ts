import type { Checkout } from "./checkout"
import { fateOf } from "./later-edits"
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
  const fates = new Map(record.changes.map((change) => [change.file, fateOf(change, checkout.read(change.file)).kind]))
  const states = new Map<string, State>(
    series.map((patch) => [patch.name, patch.isUpstream ? "fixed upstream" : "not applied"]),
  )
  for (const { name, digest, files } of record.patches) {
    const current = series.find((patch) => patch.name === name)
    if (!current || current.isUpstream) states.set(name, "retired")
    else if (files.some((file) => fates.get(file) === "gone")) states.set(name, "incomplete")
    else states.set(name, current.digest === digest ? "applied" : "outdated")
  }
  const edited = [...fates].filter(([, fate]) => fate === "edited" || fate === "entangled").map(([file]) => file)
  return { states, edited }
}
