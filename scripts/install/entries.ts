import { isDeepStrictEqual } from "node:util"
import { isRecord } from "../../plugin/runtime/json-schema"
import { backupsOf, contentOf, type Draft } from "./draft"
import { addProperty, appendAt, removeAt, replaceAt, sourceAt } from "./json-edit"
import { listOf, type ListKey, type Plugin } from "./setup"

/** Takes entries out of their lists, and deletes drop-in files. */
export function removeCopies(draft: Draft, copies: Plugin[]): void {
  // From the end, so that the indexes of the others stay true.
  for (const { spec, place, entry } of copies.toReversed()) {
    if (!entry) draft.setDropIn(spec, undefined)
    else draft.edit(place.path, ({ text }) => withoutEntry(place.path, text, entry))
  }
}

function withoutEntry(file: string, text: string, { key, index }: { key: ListKey; index: number }): string {
  const edited = removeAt(text, [key, index])
  const isBare = /^\[\s*\]$/.test(sourceAt(edited, [key]))
  // An empty list stays if it was the user's own.
  return isBare && !backupsOf(file).some((backup) => contentOf(backup) === edited) ? removeAt(edited, [key]) : edited
}

export interface Wanted {
  file: string
  key: ListKey
  spec: string
  options: Record<string, unknown>
}

/** Makes the wanted entry the last in its list, and the only one of `copies` that is left. */
export function putLast(draft: Draft, copies: Plugin[], { file, key, spec, options }: Wanted): void {
  const before = draft.config(file)
  const list = listOf(before, key)
  // An entry that has the right options already is kept as the user wrote it, comments and all.
  const kept = copies.findLast(
    (copy) => copy.place.path === file && copy.entry?.key === key && isDeepStrictEqual(copy.options ?? {}, options),
  )
  let source = entrySource(key, spec, options)
  if (kept?.entry) {
    const { index } = kept.entry
    const item = list[index]
    const specAt = [key, index, ...(Array.isArray(item) ? [0] : isRecord(item) ? ["package"] : [])]
    if (kept.spec !== spec) draft.edit(file, ({ text }) => replaceAt(text, specAt, JSON.stringify(spec)))
    if (index === list.length - 1) return removeCopies(draft, copies.toSpliced(copies.indexOf(kept), 1))
    source = sourceAt(draft.config(file).text, [key, index])
  }
  draft.edit(file, ({ text, value }) =>
    key in value ? appendAt(text, [key], source) : addProperty(text, key, `[${source}]`),
  )
  removeCopies(draft, copies)
}

function entrySource(key: ListKey, spec: string, options: object): string {
  if (!Object.keys(options).length) return JSON.stringify(spec)
  const [specSource, optionsSource] = [spec, options].map((each) => JSON.stringify(each))
  return key === "plugin"
    ? `[${specSource}, ${optionsSource}]`
    : `{ "package": ${specSource}, "options": ${optionsSource} }`
}

/** Sets options in a toolmend.json, keeping the others that it has. */
export function writeOptions(draft: Draft, file: string, options: Record<string, unknown>): void {
  for (const [name, option] of Object.entries(options)) {
    const source = JSON.stringify(option)
    draft.edit(file, ({ text, value }) =>
      Object.hasOwn(value, name) ? replaceAt(text, [name], source) : addProperty(text, name, source),
    )
  }
}

/** The options on all these entries. Later ones win. */
export function optionsOf(copies: Plugin[]): Record<string, unknown> {
  return Object.fromEntries(copies.flatMap(({ options }) => (isRecord(options) ? Object.entries(options) : [])))
}
