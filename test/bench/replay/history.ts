import { isUtf8 } from "node:buffer"
import { execFileSync } from "node:child_process"

const MAX_BYTES = 300_000

export interface Change {
  /** The blob's id after the change. */
  id: string
  file: string
  /** `undefined` for a new file. */
  before: string | undefined
  after: string
}

export function git(repository: string, args: string[], input?: string) {
  return execFileSync("git", ["-C", repository, ...args], { input, maxBuffer: 2 ** 30 })
}

/** The latest changes to text files: at most `limit` for each group that `groupOf` puts them in, if any. */
export function changesIn(repository: string, limit: number, groupOf: (file: string) => string | undefined): Change[] {
  const options = ["--no-merges", "--no-renames", "--diff-filter=AM", "--raw", "--no-abbrev", "--format="]
  const log = git(repository, ["log", ...options, `-${limit * 10}`]).toString()
  const all = [...log.matchAll(/^:\d+ 100\d+ (\w+) (\w+) [AM]\t(.+)$/gm)].filter(([, , , file]) => groupOf(file))
  const entries = [...Map.groupBy(all, ([, , , file]) => groupOf(file)).values()].flatMap((group) =>
    group.slice(0, limit),
  )
  const texts = textsOf(
    repository,
    entries.flatMap(([, from, to]) => [from, to]),
  )
  return entries.flatMap(([, from, id, file], index) => {
    const [before, after] = texts.slice(index * 2, index * 2 + 2)
    const isReadable = after !== undefined && (before !== undefined || /^0+$/.test(from))
    return isReadable && before !== after ? { id, file, before, after } : []
  })
}

/** The text files of the latest commit. */
export function filesIn(repository: string, isWanted: (file: string) => boolean) {
  const tree = git(repository, ["ls-tree", "-r", "HEAD"]).toString()
  const entries = [...tree.matchAll(/^100\d+ blob (\w+)\t(.+)$/gm)].filter(([, , file]) => isWanted(file))
  const texts = textsOf(
    repository,
    entries.map(([, id]) => id),
  )
  return entries.flatMap(([, , file], index) => (texts[index] ? { file, text: texts[index] } : []))
}

/** `undefined` for a blob that is missing, too large or not UTF-8 text. */
function textsOf(repository: string, ids: string[]) {
  const blobs = git(repository, ["cat-file", "--batch"], ids.map((id) => `${id}\n`).join(""))
  let offset = 0
  return ids.map(() => {
    const header = blobs.toString("latin1", offset, blobs.indexOf("\n", offset))
    offset += header.length + 1
    if (header.endsWith("missing")) return undefined
    const bytes = blobs.subarray(offset, offset + Number(header.split(" ")[2]))
    offset += bytes.length + 1
    return bytes.length <= MAX_BYTES && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined
  })
}
