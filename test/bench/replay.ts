// Counts the file guard's false alarms on real changes: bun test/bench/replay.ts REPOSITORY...
// Each change to a text file in the latest commits is sent as a write and as an exact edit, and short ones blurred too.
import { isUtf8 } from "node:buffer"
import { execFileSync } from "node:child_process"
import path from "node:path"
import { parseArgs } from "node:util"
import { apply } from "../unit/files/apply"
import { BLURS, editBetween } from "../unit/files/blurs"

const MAX_BYTES = 300_000
const MAX_BLURRED_LINES = 40

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { changes: { type: "string", default: "1000" }, verbose: { type: "boolean" } },
})
if (!positionals.length) {
  console.error("usage: bun test/bench/replay.ts [--changes PER_REPOSITORY] [--verbose] REPOSITORY...")
  process.exit(2)
}

function* changesIn(repository: string) {
  const git = (args: string[], input?: string) =>
    execFileSync("git", ["-C", repository, ...args], { input, maxBuffer: 2 ** 30 })
  const log = git([
    "log",
    "--no-merges",
    "--no-renames",
    "--diff-filter=AM",
    "--raw",
    "--no-abbrev",
    "--format=",
    `-${values.changes}`,
  ])
  const entries = [...log.toString().matchAll(/^:\d+ 100\d+ (\w+) (\w+) [AM]\t(.+)$/gm)].slice(
    0,
    Number(values.changes),
  )
  const blobs = git(["cat-file", "--batch"], entries.map(([, from, to]) => `${from}\n${to}\n`).join(""))
  let offset = 0
  const nextText = () => {
    const header = blobs.toString("latin1", offset, blobs.indexOf("\n", offset))
    offset += header.length + 1
    if (header.endsWith("missing")) return /^0+ /.test(header) ? "" : undefined
    const bytes = blobs.subarray(offset, offset + Number(header.split(" ")[2]))
    offset += bytes.length + 1
    return bytes.length <= MAX_BYTES && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined
  }
  for (const [, , id, file] of entries) {
    const [before, after] = [nextText(), nextText()]
    if (before !== undefined && after !== undefined && before !== after) yield { id, file, before, after }
  }
}

const rows: Record<string, Record<string, number>> = {}
const extensions = new Map<string, number>()
const withoutBom = (text: string) => text.replace(/^\uFEFF/, "")
const toLf = (text: string) => withoutBom(text).replaceAll("\r\n", "\n")

for (const repository of positionals) {
  for (const { id, file, before, after } of changesIn(repository)) {
    extensions.set(path.extname(file), (extensions.get(path.extname(file)) ?? 0) + 1)
    const send = async (as: string, args: Parameters<typeof apply>[0]["args"]) => {
      const result = await apply({ name: path.basename(file), before, read: before !== "", args })
      // OpenCode itself never adds or removes a BOM by an edit, nor removes one by a write.
      const outcome =
        typeof result !== "string"
          ? "refused"
          : withoutBom(result) === withoutBom(after)
            ? "same bytes"
            : toLf(result) === toLf(after)
              ? "other line endings"
              : "other text"
      const row = (rows[as] ??= { sent: 0, "same bytes": 0, refused: 0, "other line endings": 0, "other text": 0 })
      row.sent++
      row[outcome]++
      const isNews = outcome === "refused" ? !(as in BLURS) : outcome !== "same bytes"
      if (values.verbose && isNews)
        console.log(as, outcome, repository, id, file, typeof result === "string" ? "" : result.message)
    }

    // A model writes LF, unless the line endings are what it changes.
    const isCrlf = (text: string) => text.includes("\r\n") && !/(?<!\r)\n/.test(text)
    await send("write", { content: isCrlf(before) && isCrlf(after) ? toLf(after) : after })
    const copy = toLf(before) === toLf(after) ? undefined : editBetween(toLf(before), toLf(after), 1)
    if (!copy) continue
    await send("exact edit", copy)
    if (`${copy.oldString}${copy.newString}`.split("\n").length > MAX_BLURRED_LINES) continue
    for (const [name, blur] of Object.entries(BLURS)) {
      const blurred = blur(copy)
      const isBlurred = blurred.oldString !== blurred.newString && !toLf(before).includes(blurred.oldString)
      if (isBlurred) await send(name, blurred)
    }
  }
}

const common = [...extensions].sort(([, a], [, b]) => b - a).slice(0, 12)
console.log(common.map(([extension, count]) => `${extension || "(none)"} ${count}`).join(", "))
console.table(rows)
