import { openCheckout } from "../../scripts/patch/checkout"
import { PACKAGE } from "../../scripts/patch/parse"
import { readRecord } from "../../scripts/patch/record"
import { filesOf, loadSeries } from "../../scripts/patch/series"
import { repository } from "./builds"

export type Files = Record<string, string>

export const series = loadSeries(repository)

/** The files of a real checkout that the series needs, as they are unpatched. The checkout is only read. */
export function filesFrom(directory: string): Files {
  const { read } = openCheckout(directory)
  const imported = series.flatMap((patch) => [...patch.newFiles.values()].flatMap(({ imports }) => imports.files))
  const names = [`${PACKAGE}package.json`, ...series.flatMap(filesOf), ...imported]
  const originals = new Map(names.map((name) => [name, read(name)]))
  for (const { file, before } of readRecord(read).changes) originals.set(file, before)
  return Object.fromEntries([...originals].filter(([, text]) => text !== null)) as Files
}
