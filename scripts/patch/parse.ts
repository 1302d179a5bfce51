import { UserError } from "../cli/command"
import { isInPackage } from "./packages"

export interface HunkLine {
  sign: " " | "-" | "+"
  text: string
}

export interface Hunk {
  file: string
  /** Outermost first. Each is a declaration's name, a quoted text or a pattern. */
  scopes: string[]
  /** Patterns that are looked for anywhere in the scope, for what they capture. */
  lookups: string[]
  lines: HunkLine[]
  /** Where it starts in the patch file. */
  line: number
}

export interface PatchText {
  subject: string
  /** The rest of the commit message: the header's prose, and the link to the bug. */
  body: string
  /** New files, by their path in the checkout. */
  adds: string[]
  /** Entry files under plugin/, which bring along whatever they import. */
  carries: string[]
  /** The patch that removes this one's risk. */
  guard: string | undefined
  /** Upstream has made this change, so there is nothing to apply. */
  isUpstream: boolean
  hunks: Hunk[]
}

const FIELDS = ["Subject", "Bug", "Forwarded", "Applied-Upstream", "Until", "Adds", "Carries", "Guard"]

/** Reads the notation described in docs/patches.md. `name` is for messages, and files must be under `home`. */
export function parsePatch(name: string, text: string, home: string): PatchText {
  const lines = text.trimEnd().split("\n")
  const fault = (index: number, what: string) => new UserError(`${name}, line ${index + 1}: ${what}`)
  const indexOf = (test: (line: string) => boolean) => [...lines.map(test), true].indexOf(true)
  const hunksStart = indexOf((line) => line.startsWith("--- "))
  const fieldsEnd = Math.min(
    hunksStart,
    indexOf((line) => !line.trim()),
  )

  const fields = lines.slice(0, fieldsEnd).map((line, index) => {
    const [, key = "", value = ""] = /^([\w-]+): *(\S.*)$/.exec(line.trimEnd()) ?? []
    if (!FIELDS.includes(key)) throw fault(index, `expected a blank line or one of ${FIELDS.join(":, ")}:`)
    if (key === "Adds" && !isInPackage(value, home)) throw fault(index, `the file must be under ${home}`)
    return { key, value }
  })
  const all = (wanted: string) => fields.filter(({ key }) => key === wanted).map(({ value }) => value)
  const [subject] = all("Subject")
  if (!subject) throw fault(0, "the header has no Subject:")

  const prose = lines.slice(fieldsEnd, hunksStart).join("\n")
  const links = all("Bug")
    .map((url) => `See ${url}`)
    .join("\n")
  return {
    subject,
    body: `${prose.trim()}\n\n${links}`.trim(),
    adds: all("Adds"),
    carries: all("Carries"),
    guard: all("Guard")[0],
    isUpstream: all("Applied-Upstream").length > 0,
    hunks: parseHunks(lines, hunksStart, home, fault),
  }
}

function parseHunks(
  lines: string[],
  start: number,
  home: string,
  fault: (index: number, what: string) => Error,
): Hunk[] {
  const hunks: Hunk[] = []
  let file = ""
  let hunk: Hunk | undefined
  for (const [index, line] of lines.entries()) {
    const sign = line[0]
    if (index < start || !line.trim()) continue
    if (line.startsWith("--- ")) {
      file = line.slice(4).trim()
      hunk = undefined
      if (!isInPackage(file, home)) throw fault(index, `the file must be under ${home}`)
    } else if (line.startsWith("@@")) {
      if (!hunk || hunk.lines.length) hunks.push((hunk = { file, scopes: [], lookups: [], lines: [], line: index + 1 }))
      if (line.slice(2).trim()) hunk.scopes.push(line.slice(2).trim())
    } else if (hunk && sign === "?") {
      hunk.lookups.push(line.slice(1).trim())
    } else if (hunk && (sign === " " || sign === "-" || sign === "+")) {
      hunk.lines.push({ sign, text: line.slice(1).trimEnd() })
    } else {
      throw fault(index, hunk ? 'a hunk\'s lines start with " ", "-", "+" or "?"' : "expected @@")
    }
  }
  const idle = hunks.find((each) => each.lines.every(({ sign }) => sign === " "))
  if (idle) throw fault(idle.line - 1, "the hunk changes nothing")
  return hunks
}
