// Measures the file guard on real changes, and on seeded breaks that each language's compiler rejects.
// Each change to a text file in the latest commits is sent as a write and as an exact edit, and short ones blurred too.
import path from "node:path"
import { parseArgs } from "node:util"
import { findNewSyntaxError } from "../../plugin/features/files/syntax"
import { apply } from "../unit/files/apply"
import { BLURS, editBetween } from "../unit/files/blurs"
import { languageOf, LANGUAGES, MissingCompiler } from "./replay/compilers"
import { changesIn, type Change } from "./replay/history"
import { seededBreaks } from "./replay/seeded"

const USAGE = `usage: bun test/bench/replay.ts [options] REPOSITORY[=LANGUAGE,...]...

Repositories are git clones, and may also be listed in REPLAY_REPOSITORIES, as in PATH.
Without languages, every text file counts. They are ${Object.keys(LANGUAGES).join(", ")}.

  --changes N   The latest N changes of each language in each repository (300)
  --breaks N    Seed N breaks for each; needs its compiler (0)
  --seed N      Another choice of breaks (1)
  --skip-blurs  Send no inexact edits
  --verbose     List each stop of a real change, and each break that got through`

const MAX_BLURRED_LINES = 40

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    changes: { type: "string", default: "300" },
    breaks: { type: "string", default: "0" },
    seed: { type: "string", default: "1" },
    "skip-blurs": { type: "boolean" },
    verbose: { type: "boolean" },
  },
})
const listed = positionals.length ? positionals : (process.env.REPLAY_REPOSITORIES?.split(path.delimiter) ?? [])
const repositories = listed.map((each) => {
  const [repository, names] = each.split("=")
  return { repository, languages: names?.split(",") ?? [...Object.keys(LANGUAGES), "other"] }
})
const isKnown = (name: string) => name in LANGUAGES || name === "other"
if (!repositories.length || !repositories.every(({ languages }) => languages.every(isKnown))) {
  console.error(USAGE)
  process.exit(2)
}

const withoutBom = (text: string) => text.replace(/^\uFEFF/, "")
const toLf = (text: string) => withoutBom(text).replaceAll("\r\n", "\n")
const isCrlf = (text: string) => text.includes("\r\n") && !/(?<!\r)\n/.test(text)
const report = (...words: unknown[]) => values.verbose && console.log(...words)

const bySending: Record<string, Record<string, number>> = {}
const byLanguage: Record<string, Record<string, number>> = {}
const rowOf = (language: string) =>
  (byLanguage[language] ??= { changes: 0, stopped: 0, "for syntax": 0, new: 0, noted: 0, breaks: 0, caught: 0 })

/** Gives the kinds of the refusals that the change met as a write and as an exact edit. */
async function replay({ id, file, before, after }: Change) {
  const send = async (as: string, args: Parameters<typeof apply>[0]["args"]) => {
    const result = await apply({ name: file, before, read: before !== undefined, args })
    // OpenCode itself never adds or removes a BOM by an edit, nor removes one by a write.
    const outcome =
      typeof result !== "string"
        ? "refused"
        : withoutBom(result) === withoutBom(after)
          ? "same bytes"
          : toLf(result) === toLf(after)
            ? "other line endings"
            : "other text"
    const row = (bySending[as] ??= { sent: 0, "same bytes": 0, refused: 0, "other line endings": 0, "other text": 0 })
    row.sent++
    row[outcome]++
    const isNews = outcome === "refused" ? !(as in BLURS) : outcome !== "same bytes"
    if (isNews) report(as, outcome, id, file, typeof result === "string" ? "" : result.message)
    return typeof result === "string" ? [] : [result.kind]
  }

  // A model writes LF, unless the line endings are what it changes.
  const kinds = await send("write", { content: isCrlf(before ?? "") && isCrlf(after) ? toLf(after) : after })
  const copy = before && toLf(before) !== toLf(after) ? editBetween(toLf(before), toLf(after), 1) : undefined
  if (!before || !copy) return kinds
  kinds.push(...(await send("exact edit", copy)))
  if (values["skip-blurs"] || `${copy.oldString}${copy.newString}`.split("\n").length > MAX_BLURRED_LINES) return kinds
  for (const [name, blur] of Object.entries(BLURS)) {
    const blurred = blur(copy)
    const isBlurred = blurred.oldString !== blurred.newString && !toLf(before).includes(blurred.oldString)
    if (isBlurred) await send(name, blurred)
  }
  return kinds
}

async function replayChanges(repository: string, languages: string[]) {
  const groupOf = (file: string) => languages.find((each) => each === (languageOf(file) ?? "other"))
  for (const change of changesIn(repository, Number(values.changes), groupOf)) {
    const row = rowOf(groupOf(change.file)!)
    const kinds = await replay(change)
    row.changes++
    if (kinds.length) row.stopped++
    if (kinds.includes("syntax")) row["for syntax"]++
    if (change.before !== undefined) continue
    // A new file that does not parse is written, with a note.
    const error = await findNewSyntaxError(change.file, undefined, change.after)
    row.new++
    if (error) row.noted++
    if (error) report("noted", change.id, change.file, error)
  }
}

async function replayBreaks(repository: string, language: string) {
  const breaks = seededBreaks(repository, language, Number(values.breaks), Number(values.seed))
  for (const { kind, line, file, before, text } of breaks) {
    const args = editBetween(toLf(before), toLf(text), 1) ?? { content: text }
    const result = await apply({ name: file, before, read: true, args })
    rowOf(language).breaks++
    if (typeof result !== "string") rowOf(language).caught++
    else report("missed", kind, `${file}:${line}`, JSON.stringify(text.split("\n")[line - 1]))
  }
}

for (const { repository, languages } of repositories) {
  report("#", repository)
  await replayChanges(repository, languages)
  for (const language of Number(values.breaks) ? languages.filter((each) => each in LANGUAGES) : []) {
    await replayBreaks(repository, language).catch((error) => {
      if (!(error instanceof MissingCompiler)) throw error
      console.log(`Skipped the breaks in ${language}: ${error.message}`)
    })
  }
}

const percent = (part: number, whole: number) => (whole ? `${((100 * part) / whole).toFixed(2)}%` : "")
const rows = Object.values(byLanguage)
for (const column of Object.keys(rowOf("all"))) rowOf("all")[column] = rows.reduce((sum, row) => sum + row[column], 0)
console.table(bySending)
console.log("Aims: at most 0.3% of real changes stopped, and at least 95% of breaks caught")
console.table(
  Object.fromEntries(
    Object.entries(byLanguage).map(([language, row]) => [
      language,
      { ...row, stops: percent(row.stopped, row.changes), catches: percent(row.caught, row.breaks) },
    ]),
  ),
)
