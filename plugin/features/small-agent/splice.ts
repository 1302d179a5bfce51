import { wordsOf } from "../../runtime/words"
import { lossIn } from "./omissions"
import { definitionsIn, indentOf, outlineOf, textOf, type Outline, type Unit } from "./outline"

/** Lines of the file, from `start` up to `end`, and the lines that take their place. */
interface Replacement {
  start: number
  end: number
  lines: string[]
}

export interface SpliceLimits {
  /** As much of the file as the model has seen. Nothing else is replaced. */
  shown: string
  /** Whether a block of nothing but new definitions is meant as an addition. */
  mayOnlyAdd: boolean
}

/**
 * The file with each definition of `code` in place of the one of the same name, and with its new definitions and
 * imports added. Nothing is removed. Gives `undefined` unless every line of the code has exactly one place.
 */
export function splice(text: string, code: string, limits: SpliceLimits): string | undefined {
  const [file, block] = [outlineOf(text), outlineOf(code)]
  const replacements = new Splicer(file, block, limits).place(block.units, file.units, true)
  if (!replacements) return undefined
  const lines: string[] = []
  let next = 0
  for (const { start, end, lines: added } of replacements.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (start < next) return undefined
    lines.push(...file.lines.slice(next, start), ...added)
    next = end
  }
  return [...lines, ...file.lines.slice(next)].join("\n") + (text.endsWith("\n") ? "\n" : "")
}

class Splicer {
  constructor(
    private readonly file: Outline,
    private readonly block: Outline,
    private readonly limits: SpliceLimits,
  ) {}

  /** Where `units` go among `siblings`, which are the file's top level or the members of one class. */
  place(units: Unit[], siblings: Unit[], isTopLevel: boolean): Replacement[] | undefined {
    const names = units.flatMap(({ name }) => name || [])
    if (new Set(names).size < names.length || units.some(({ isBalanced }) => !isBalanced)) return undefined
    const matches = units.map((unit) => this.counterpartsOf(unit, siblings, isTopLevel))
    if (matches.some((found) => found.length > 1)) return undefined
    const counterparts = matches.map(([only]) => only)
    if (isTopLevel && !counterparts.some(Boolean) && !this.limits.mayOnlyAdd) return undefined

    const placed = units.map((unit, index) => {
      const counterpart = counterparts[index]
      if (counterpart) return this.replace(counterpart, unit)
      // A comment between definitions is the model's remark, or stands for what it left out.
      if (unit.kind === "comment" || this.isAmong(unit, siblings)) return []
      if (unit.kind === "import" && isTopLevel) return this.addImport(unit)
      if (!unit.name) return undefined
      const sibling = (each: Unit | undefined) => each !== undefined && siblings.includes(each)
      const [above, below] = [counterparts.slice(0, index).findLast(sibling), counterparts.slice(index).find(sibling)]
      // After the last function, a variable is most likely the start of an example.
      if (unit.kind === "variable" && !below && above?.kind !== "variable") return undefined
      // An indented definition belongs to a class, and the block does not say to which.
      if (isTopLevel && this.indent(this.block, unit)) return undefined
      if (!above && below) return this.addAbove(unit, below, siblings)
      return this.addBelow(unit, above ?? siblings.findLast(({ kind }) => kind === "function" || kind === "class"))
    })
    return placed.every((each) => each !== undefined) ? placed.flat() : undefined
  }

  private counterpartsOf(unit: Unit, siblings: Unit[], isTopLevel: boolean): Unit[] {
    if (!unit.name) return []
    const same = siblings.filter(({ name }) => name === unit.name)
    if (!isTopLevel || unit.kind !== "function") return same
    // A method may be sent without its class. It is then indented, or begins as the method does.
    const opening = (outline: Outline, { header }: Unit) => /\S[^(]*\(\s*\w*/.exec(outline.lines[header] ?? "")?.[0]
    const isIndented = this.indent(this.block, unit) !== ""
    const methods = definitionsIn(siblings)
      .map(([, each]) => each)
      .filter((each) => each.name === unit.name && !same.includes(each))
      .filter((each) => isIndented || opening(this.file, each) === opening(this.block, unit))
    return [...same, ...methods]
  }

  private replace(old: Unit, unit: Unit): Replacement[] | undefined {
    const { file, block } = this
    if (!old.isBalanced || old.kind !== unit.kind) return undefined
    if (old.kind === "class") {
      const [had, has] = [file.lines[old.header], block.lines[unit.header]]
      return had?.trim() === has?.trim() ? this.place(unit.members, old.members, false) : undefined
    }
    const [before, after] = [textOf(file, old), textOf(block, unit)]
    if (!this.limits.shown.includes(before) || lossIn(before, after)) return undefined
    // A table or a list that has shrunk may have been quoted in part.
    if (old.kind === "variable" && unit.end - unit.start < old.end - old.start) return undefined
    const lines = this.indentedLike(old, unit)
    // Decorators stay unless the block brings its own.
    return lines && [{ start: unit.start < unit.header ? old.start : old.header, end: old.end, lines }]
  }

  private addAbove(unit: Unit, below: Unit, siblings: Unit[]): Replacement[] | undefined {
    // The comment above a definition stays with it.
    let { start } = below
    while (siblings.some(({ kind, end }) => kind === "comment" && end === start) && start > 1) start--
    if (start === 1 && siblings[0]?.kind === "comment" && !this.file.lines[0]?.startsWith("#!")) start = 0
    const lines = this.indentedLike(below, unit)
    return lines && [{ start, end: start, lines: [...lines, ...this.gapAt(below)] }]
  }

  private addBelow(unit: Unit, above: Unit | undefined): Replacement[] | undefined {
    const lines = above?.isBalanced ? this.indentedLike(above, unit) : undefined
    return above && lines && [{ start: above.end, end: above.end, lines: [...this.gapAt(above), ...lines] }]
  }

  private addImport(unit: Unit): Replacement[] | undefined {
    const { file, block } = this
    const text = textOf(block, unit)
    const imports = file.units.filter(({ kind }) => kind === "import")
    const sourceOf = (code: string) => /["'<].*["'>]/.exec(code)?.[0].slice(1, -1) ?? code.split(/\s+/, 2).join(" ")
    const covers = (a: string, b: string) => wordsOf(b).every((word) => wordsOf(a).includes(word))
    const same = imports.find((each) => sourceOf(textOf(file, each)) === sourceOf(text))
    if (same && covers(textOf(file, same), text)) return []
    const lines = text.split("\n")
    if (same) return covers(text, textOf(file, same)) ? [{ start: same.start, end: same.end, lines }] : undefined
    // A group of imports may repeat some that the file has.
    if (lines.length > 1) return undefined
    const last = imports.at(-1)
    if (last) return [{ start: last.end, end: last.end, lines }]
    // Below a shebang, a licence, a docstring or a package clause, and above the first definition's own comment.
    let start = file.units.find(({ name }) => name)?.start ?? 0
    while (start > 0 && file.lines[start - 1]?.trim()) start--
    const isFirstUse = file.units.every(
      (each) => each.start >= start || each.kind === "comment" || each === file.units[0],
    )
    return isFirstUse && !file.lines[start]?.startsWith("#!")
      ? [{ start, end: start, lines: [...lines, ""] }]
      : undefined
  }

  private isAmong(unit: Unit, siblings: Unit[]): boolean {
    const text = textOf(this.block, unit).trim()
    return siblings.some((each) => textOf(this.file, each).trim() === text)
  }

  private indent({ lines }: Outline, { header }: Unit): string {
    return indentOf(lines[header] ?? "")
  }

  /** The lines of `unit` at the depth of `like`, unless that would mix tabs with spaces. */
  private indentedLike(like: Unit, unit: Unit): string[] | undefined {
    const [from, to] = [this.indent(this.block, unit), this.indent(this.file, like)]
    const lines = this.block.lines.slice(unit.start, unit.end)
    const hasTabs = (some: string[]) => some.find((line) => /^\s+\S/.test(line))?.startsWith("\t")
    const [ours, theirs] = [hasTabs(this.file.lines.slice(like.start, like.end)), hasTabs(lines)]
    if (ours !== undefined && theirs !== undefined && ours !== theirs) return undefined
    // A line that the file already has as it is may lie in a string, where its indentation is content.
    const isInString = (line: string) => from !== to && !indentOf(line) && line !== lines[unit.header - unit.start]
    const known = new Set(this.file.lines.slice(like.start, like.end))
    const stays = (line: string) => !line.trim() || !line.startsWith(from) || (isInString(line) && known.has(line))
    return lines.map((line) => (stays(line) ? line : to + line.slice(from.length)))
  }

  /** The blank lines that the file puts between definitions at this depth. */
  private gapAt(unit: Unit): string[] {
    if (unit.kind === "variable") return []
    return !this.indent(this.file, unit) && /\n\n\n\S/.test(this.limits.shown) ? ["", ""] : [""]
  }
}
