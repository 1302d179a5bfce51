// The format of apply_patch on 1.x and patch on 2.x, as far as is needed to predict what a patch does.
import { fold, tokensOf } from "./edit/tokens"

export interface FilePatch {
  action: "Add" | "Update" | "Delete"
  path: string
  moveTo?: string
  /** The lines below the file's header, each with its mark. */
  body: string[]
}

/** OpenCode looks for a hunk's lines with each of these in turn, and takes the first match. */
const NORMALIZERS: ((line: string) => string)[] = [
  (line) => line,
  (line) => line.trimEnd(),
  (line) => line.trim(),
  (line) => tokensOf(line.trim()).map(fold).join(""),
]

export function parsePatch(text: string): FilePatch[] {
  const files: FilePatch[] = []
  for (const line of text.split(/\r?\n/)) {
    if (line.trim() === "*** End Patch") break
    const [, action, path = ""] = /^\*\*\* (Add File|Update File|Delete File|Move to):(.*)/.exec(line) ?? []
    const current = files.at(-1)
    if (!action) current?.body.push(line)
    else if (action !== "Move to")
      files.push({ action: action.slice(0, -5) as FilePatch["action"], path: path.trim(), body: [] })
    else if (current) current.moveTo = path.trim()
  }
  return files
}

/** The lines of a hunk before (`-`) or after (`+`) the change. */
function side(hunk: string[], mark: "-" | "+"): string[] {
  return hunk.flatMap((line) => (line === "" || line[0] === " " || line[0] === mark ? line.slice(1) : []))
}

const asText = (lines: string[]): string => lines.map((line) => `${line}\n`).join("")

/** All the old lines that a patch quotes, and all the new ones. */
export function textsOf({ body }: FilePatch): [before: string, after: string] {
  return [asText(side(body, "-")), asText(side(body, "+"))]
}

/** The text of a file after a patch that adds or updates it. Undefined if a hunk does not match, which OpenCode reports. */
export function applyPatch({ action, body }: FilePatch, before: string): string | undefined {
  if (action === "Add") return asText(body.flatMap((line) => (line[0] === "+" ? line.slice(1) : [])))

  const lines = before ? before.replace(/\n$/, "").split("\n") : []
  let [after, appended, position, copiedUntil] = ["", "", 0, 0]
  for (const hunk of hunksOf(body)) {
    const context = hunk[0]?.startsWith("@@") ? hunk[0].slice(2).trim() : ""
    if (context) position = seek(lines, [context], position) + 1
    if (context && !position) return undefined
    const [removed, added] = [side(hunk, "-"), side(hunk, "+")]
    if (!removed.length) {
      appended += asText(added)
      continue
    }
    const isAtEnd = hunk.includes("*** End of File")
    const find = () => seek(lines, removed, isAtEnd ? Math.max(position, lines.length - removed.length) : position)
    let start = find()
    if (start < 0 && removed.length > 1 && removed.at(-1) === "") {
      for (const each of [removed, added]) if (each.at(-1) === "") each.pop()
      start = find()
    }
    if (start < 0) return undefined
    after += asText(lines.slice(copiedUntil, start)) + asText(added)
    position = copiedUntil = start + removed.length
  }
  return after + asText(lines.slice(copiedUntil)) + appended
}

function hunksOf(body: string[]): string[][] {
  const hunks: string[][] = []
  for (const line of body) {
    if (line.startsWith("@@") || !hunks.length) hunks.push([])
    hunks.at(-1)?.push(line)
  }
  return hunks
}

function seek(lines: string[], wanted: string[], from: number): number {
  for (const normalize of NORMALIZERS) {
    const keys = wanted.map(normalize)
    for (let start = from; start + keys.length <= lines.length; start++) {
      if (keys.every((key, index) => normalize(lines[start + index] ?? "") === key)) return start
    }
  }
  return -1
}
