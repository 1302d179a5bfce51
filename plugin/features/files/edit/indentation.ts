import { indentOf, isBlank } from "../lines"
import type { Match } from "./matches"
import { commonStep, convertIndents, type Pair } from "./uniform-indent"

/** An edit at one loose match. `copied` and `next` are the lines of `oldString` and `newString`. */
export interface LooseEdit {
  match: Match
  copied: string[]
  next: string[]
  /** See `originsOf`. */
  origins: (number | undefined)[]
  /** The file's text around the match. */
  surroundings: string
  /** Whether indentation changes the meaning of the file, as in Python. */
  isSignificant: boolean
}

/** A line of `newString` that is not blank, with the indentations of the line that it comes from, if any. */
interface NewLine {
  indent: string
  origin: Pair | undefined
}

const isMisquoted = ([copied, real]: Pair): boolean => copied !== real

/** The indentation that each line of `newString` gets in the file, or undefined if there are two possibilities. */
export function indentsFor(edit: LooseEdit): string[] | undefined {
  const { match, copied, next, origins, surroundings } = edit
  // A match that starts in the middle of a line says nothing about that line's indentation.
  const first = match.startsLine ? 0 : 1
  const { pairs, lines } = linesFrom(edit, first)
  const wanted = lines.map(({ indent }) => indent)
  /** Spreads the indentations of the lines from `start` on over `next`. The line before those follows `lead`. */
  const spread = (indents: string[] | undefined, start = first, lead = "") => {
    let count = 0
    const indentAt = (line: string, at: number) =>
      at < start ? lead + indentOf(line) : isBlank(line) ? "" : (indents?.[count++] ?? "")
    return indents && next.map(indentAt)
  }
  const uniformFrom = (start: number) => {
    const rest = linesFrom(edit, start)
    const wanted = rest.lines.map(({ indent }) => indent)
    const converted = convertIndents({ pairs: rest.pairs, wanted, surroundings })
    return converted && wanted.map((indent) => converted.get(indent) ?? "")
  }

  const [[copiedIndent, realIndent] = ["", ""]] = pairs
  if (!pairs.some(isMisquoted)) return spread(wanted)
  if (mayHaveFileIndent(lines, pairs)) {
    const keepsLine = next.some((line, at) => !isBlank(line) && line.trim() === copied[origins[at] ?? -1]?.trim())
    return isOnlyOldStringOff(lines, pairs, keepsLine) ? spread(wanted) : undefined
  }

  // Models often start a copy at the first word of a line, and copy the other lines with their indentation.
  const skipsIndent = match.startsLine && !isBlank(copied[0] ?? "") && copiedIndent === "" && realIndent !== ""
  const laterIndents = wanted.slice(1)
  if (skipsIndent && pairs.length === 1 && laterIndents.length) {
    if (laterIndents.every((indent) => indent.startsWith(realIndent))) return undefined
  }
  const isRestReal = pairs.slice(1).every(([copy, real]) => copy === real || (copy && copy[0] !== real[0]))
  return (
    spread(uniformFrom(first)) ??
    (skipsIndent && pairs.length > 1 && isRestReal ? spread(uniformFrom(1), 1, realIndent) : undefined) ??
    (edit.isSignificant ? undefined : spread(lineByLine(lines, pairs, surroundings)))
  )
}

function linesFrom({ match, copied, next, origins }: LooseEdit, start: number): { pairs: Pair[]; lines: NewLine[] } {
  const pairs = copied.map((line, index): Pair | undefined =>
    index < start || isBlank(line) ? undefined : [indentOf(line), indentOf(match.lines[index] ?? "")],
  )
  const lines = next.flatMap((line, index) =>
    index < start || isBlank(line) ? [] : { indent: indentOf(line), origin: pairs[origins[index] ?? -1] },
  )
  return { pairs: pairs.filter((pair) => pair !== undefined), lines }
}

/**
 * Whether some line of `newString` has the file's indentation where `oldString` misquoted it, so that converting it
 * would indent it twice. A line that the edit wraps in a new block can have that indentation by chance, and is exempt.
 */
function mayHaveFileIndent(lines: NewLine[], pairs: Pair[]): boolean {
  const copiedIndents = new Set(pairs.map(([copied]) => copied))
  const misquoted = new Map(pairs.filter(isMisquoted).map((pair) => [pair[1], pair]))
  const parents: NewLine[] = []
  return lines.some((line, index) => {
    const { indent, origin } = line
    while ((parents.at(-1)?.indent.length ?? -1) >= indent.length) parents.pop()
    const parent = parents.at(-1)
    parents.push(line)

    const pair = origin ?? (index === 0 ? pairs[0] : misquoted.get(indent))
    if (!pair || !isMisquoted(pair) || indent !== pair[1]) return false
    const copiedWidth = pair[0].length
    const isUnderSameParent = origin !== undefined && parent?.indent === parent?.origin?.[0]
    const isWrapped = parent && parent.indent.length >= copiedWidth && indent.startsWith(pair[0]) && !isUnderSameParent
    // A new line at a depth that oldString also uses follows oldString, unless it skips a level to get there.
    const skipsLevel = parent !== undefined && copiedWidth < indent.length
    return !isWrapped && (origin !== undefined || index === 0 || !copiedIndents.has(indent) || skipsLevel)
  })
}

/** Whether `newString` can only mean the file's indentation, so that it is right as it is. */
function isOnlyOldStringOff(lines: NewLine[], pairs: Pair[], keepsLine: boolean): boolean {
  const [[copied, real] = ["", ""]] = pairs
  if (lines[0]?.indent !== real) return false
  const realIndents = new Set(pairs.map((pair) => pair[1]))
  const wrongIndents = new Set(pairs.map((pair) => pair[0]).filter((indent) => !realIndents.has(indent)))
  const agrees = lines.every(({ indent, origin }) => !origin || indent === origin[1])
  const repeatsNoMistake = wrongIndents.size > 0 && !lines.some(({ indent }) => wrongIndents.has(indent))
  // The edit could also mean to move the whole block to another depth. That is ruled out if the first line stays, if
  // it moves by one space or between tabs and spaces, or if kept lines move deeper with no new block around them.
  const isOtherKind = copied !== "" && real !== "" && copied[0] !== real[0]
  if (copied === real || copied === ` ${real}` || isOtherKind) return agrees || repeatsNoMistake
  return agrees && copied.length < real.length && keepsLine
}

/** For unevenly misquoted lines: each kept line keeps the file's indentation, and each new one follows a neighbour. */
function lineByLine(lines: NewLine[], pairs: Pair[], surroundings: string): string[] | undefined {
  const unit = commonStep(surroundings)
  const enclosing: Pair[] = []
  let following = 0
  const indents = lines.map(({ indent, origin }) => {
    if (origin) following = pairs.indexOf(origin, Math.max(0, following - 1)) + 1
    while ((enclosing.at(-1)?.[0].length ?? -1) > indent.length) enclosing.pop()
    const above = enclosing.at(-1)
    // Between a bracket and the inside of its block, a new line belongs to the inside, which is the deeper neighbour.
    const neighbours = [above, pairs[following]].sort((a, b) => (b?.[1].length ?? 0) - (a?.[1].length ?? 0))
    const isAlike = (pair: Pair | undefined) => pair?.[0] === indent
    const known = ([origin, ...neighbours].find(isAlike) ?? pairs.find(isAlike))?.[1]
    const real = known ?? (above && (isMisquoted(above) ? unit && above[1] + unit : indent))
    if (real !== undefined) enclosing.push([indent, real])
    return real
  })
  return indents.every((indent) => indent !== undefined) ? indents : undefined
}
