import { openCheckout } from "../../scripts/patch/checkout"
import { readRecord } from "../../scripts/patch/record"
import { filesOf, loadSeries } from "../../scripts/patch/series"
import { repository } from "./builds"

export type Files = Record<string, string>

export const series = loadSeries(repository, 1)
export const seriesV2 = loadSeries(repository, 2)

/** The files of a real 1.x checkout that the series needs, with their content from before any patch. The checkout is only read. */
export function filesFrom(directory: string): Files {
  const checkout = openCheckout(directory)
  const imported = series.flatMap((patch) => [...patch.newFiles.values()].flatMap(({ imports }) => imports.files))
  const names = [`${checkout.home}package.json`, ...series.flatMap(filesOf), ...imported]
  const originals = new Map(names.map((name) => [name, checkout.read(name)]))
  for (const { file, before } of readRecord(checkout).changes) originals.set(file, before)
  return Object.fromEntries([...originals].filter(([, text]) => text !== null)) as Files
}
