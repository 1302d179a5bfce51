import fs from "node:fs"
import path from "node:path"
import { isDeepStrictEqual } from "node:util"
import type { JSONPath } from "jsonc-parser"
import { isRecord } from "../../plugin/runtime/json-schema"
import { backupsOf } from "./backups"
import { parseConfig } from "./config-file"
import type { Draft } from "./draft"
import { addProperty, appendAt, commentsIn, removeAt, replaceAt, sourceAt } from "./json-edit"
import { listOf, type ListKey, type Plugin } from "./setup"

/** Whether a comment inside an entry stays in the config when the entry is removed. */
type Stays = (comment: string) => boolean

/** Takes entries out of their lists, and deletes drop-in files. */
export function removeCopies(draft: Draft, copies: Plugin[], stays: Stays = () => true): void {
  // Removing from the end keeps the indexes of the remaining entries valid.
  for (const { spec, location, entry } of copies.toReversed()) {
    if (!entry) draft.setGenerated(spec, undefined)
    else draft.edit(location.path, ({ text }) => withoutEntry(location.path, text, entry, stays))
  }
}

function withoutEntry(file: string, text: string, { key, index }: Required<Plugin>["entry"], stays: Stays): string {
  const edited = removeAt(text, [key, index], commentsIn(sourceAt(text, [key, index])).filter(stays))
  const isBare = /^\[\s*\]$/.test(sourceAt(edited, [key]))
  return isBare && !hadEmptyList(file, key) ? removeAt(edited, [key]) : edited
}

/** Whether the config had this list, empty, before toolmend edited it. If so, removing our entry leaves the list. */
function hadEmptyList(file: string, key: ListKey): boolean {
  return backupsOf(file).some((backup) => {
    try {
      return isDeepStrictEqual(parseConfig(fs.readFileSync(backup, "utf8"), file).value[key], [])
    } catch {
      return false
    }
  })
}

export interface Wanted {
  file: string
  key: ListKey
  spec: string
}

/** Makes the wanted entry the last in its list, with the options of all `copies`, and the only one that is left. */
export function putLast(draft: Draft, copies: Plugin[], { file, key, spec }: Wanted): void {
  const list = listOf(draft.config(file), key)
  const options = optionsOf(copies)
  // An entry that has the right options already is kept as the user wrote it.
  const kept = copies.findLast(
    (copy) => copy.location.path === file && copy.entry?.key === key && isDeepStrictEqual(copy.options ?? {}, options),
  )
  let source = entrySource(key, spec, optionsSource(draft, copies, file))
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
  const carried = commentsIn(source)
  removeCopies(draft, copies, (comment) => !carried.includes(comment))
}

function entrySource(key: ListKey, spec: string, options: string | undefined): string {
  const quoted = JSON.stringify(spec)
  if (!options) return quoted
  return key === "plugin" ? `[${quoted}, ${options}]` : `{ "package": ${quoted}, "options": ${options} }`
}

/** The options of these entries as the user wrote them, so that `{env:...}` stays a reference. */
function optionsSource(draft: Draft, copies: Plugin[], destination: string): string | undefined {
  const written = (copy: Plugin, value: unknown, ...inner: JSONPath): string => {
    const config = draft.config(copy.location.path)
    const { key = "", index = 0 } = copy.entry ?? {}
    const optionsAt = [key, index, Array.isArray(listOf(config, key)[index]) ? 1 : "options"]
    const source = sourceAt(config.text, [...optionsAt, ...inner])
    // A {file:...} path is relative to its config, so in another folder the value itself has to be written.
    const wouldBreak = source.includes("{file:") && path.dirname(copy.location.path) !== path.dirname(destination)
    return wouldBreak ? JSON.stringify(value) : source
  }
  const withOptions = copies.filter((copy) => Object.keys(optionsOf([copy])).length)
  if (withOptions.length <= 1) return withOptions[0] && written(withOptions[0], withOptions[0].options)
  const sources = withOptions.flatMap((copy) =>
    Object.entries(optionsOf([copy])).map(([name, value]) => [name, written(copy, value, name)] as const),
  )
  return `{ ${[...new Map(sources)].map(([name, source]) => `${JSON.stringify(name)}: ${source}`).join(", ")} }`
}

/** Sets the options of these entries in a toolmend.json, keeping its others. That file has no placeholders, so values are written. */
export function moveOptions(draft: Draft, copies: Plugin[], file: string): void {
  for (const [name, option] of Object.entries(optionsOf(copies))) {
    const source = JSON.stringify(option)
    draft.edit(file, ({ text, value }) =>
      Object.hasOwn(value, name) ? replaceAt(text, [name], source) : addProperty(text, name, source),
    )
  }
}

/** The options on all these entries. Later ones win. */
function optionsOf(copies: Plugin[]): Record<string, unknown> {
  return Object.fromEntries(copies.flatMap(({ options }) => (isRecord(options) ? Object.entries(options) : [])))
}
