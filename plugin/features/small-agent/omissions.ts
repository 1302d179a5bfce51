import { compare } from "../../runtime/line-diff"
import { wordsOf } from "../../runtime/words"
import { hasKeys, isProgram } from "./languages"
import { definitionsIn, outlineOf, textOf, withoutStrings, type Outline, type Unit } from "./outline"

/** Something of a file that a code block lacks. Either the model removed it, or it sent only a part of the file. */
export interface Omission {
  /** `body` is most of the lines of a function that the block still has. */
  kind: "definition" | "import" | "line" | "body"
  /** The name of a definition or of a key, or a line. */
  what: string
}

const MANY_LINES = 8
const STUB = /^(?:pass|\.\.\.|…);?$/
const ELLIPSIS = /^\W*(?:\.\.\.|…)/
const KEY = /(?:^[ \t-]*|[{,] *)"?([\w.@/$-]{1,100})"? *[:=] *([^,\n}]*)/gm
const IMPORT_KEYWORDS = new Set("import from as use using type const let var require include".split(" "))

/**
 * What would be lost if `code` were saved as the whole file. Both have LF.
 * `mayBeAddition` says that even a single line may be meant to join the file's only line, and not to replace it.
 */
export function omissionsOf(name: string, text: string, code: string, mayBeAddition: boolean): Omission[] {
  if (!isProgram(name)) {
    const [had, has] = [filled(text.split("\n")), filled(code.split("\n"))]
    const keys = hasKeys(name) ? missingKeys(text, code) : []
    const lines = missingLines(had, has, mayBeAddition || had.length + has.length > 2)
    return [...keys, ...lines.filter(({ what }) => !keys.some((key) => what.includes(key.what)))]
  }
  const [before, after] = [outlineOf(text), outlineOf(code)]
  const definitions = missingDefinitions(before, after)
  const missing = new Set(definitions.map(({ what }) => what))
  const kept = definitionsIn(before.units).filter(([each]) => !missing.has(each))
  const lines = missingLines(
    looseLines(before, before.units, missing),
    looseLines(after, after.units),
    kept.length === 0,
  )
  return [...definitions, ...missingImports(before, after), ...lines]
}

function filled(lines: string[]): string[] {
  return lines.map((line) => line.trim()).filter(Boolean)
}

/** The keys of a settings file that are gone. One whose value now stands under a new key was renamed. */
function missingKeys(text: string, code: string): Omission[] {
  const entries = (source: string) => new Map([...source.matchAll(KEY)].map(([, key = "", value]) => [key, value]))
  const [had, has] = [entries(text), entries(code)]
  const newValues = [...has].flatMap(([key, value]) => (had.has(key) ? [] : value))
  const gone = [...had].filter(([key, value]) => !has.has(key) && !newValues.includes(value))
  return gone.map(([what]) => ({ kind: "definition", what }))
}

function missingDefinitions(before: Outline, after: Outline): Omission[] {
  const remaining = definitionsIn(after.units)
  const found: Omission[] = []
  for (const [name, unit] of definitionsIn(before.units)) {
    // Overloads share a name, so each one needs a counterpart of its own.
    const index = remaining.findIndex(([each]) => each === name)
    const counterpart = index < 0 ? undefined : remaining.splice(index, 1)[0]?.[1]
    const isInMissing = found.some(({ what }) => name.startsWith(`${what}.`))
    if (!counterpart && !isInMissing && !hasBecomeMethod(before, unit, after))
      found.push({ kind: "definition", what: name })
    const loss = counterpart && unit.kind === "function" && lossIn(textOf(before, unit), textOf(after, counterpart))
    if (loss) found.push({ kind: loss, what: name })
  }
  return found
}

/** Whether a new class has a method of this function's name, with nearly all of its words. */
function hasBecomeMethod(before: Outline, unit: Unit, after: Outline): boolean {
  if (unit.kind !== "function" || !before.units.includes(unit)) return false
  const newClasses = after.units.filter(({ name }) => !before.units.some((each) => each.name === name))
  const method = newClasses.flatMap(({ members }) => members).find(({ name }) => name === unit.name)
  const [had, has] = [new Set(wordsOf(textOf(before, unit))), new Set(method ? wordsOf(textOf(after, method)) : [])]
  return [...had].filter((word) => has.has(word)).length >= had.size * 0.8
}

/** A function that has been emptied, or has gained a stub in place of lines, is as good as missing. One that has lost most of them may be simpler. */
export function lossIn(before: string, after: string): "definition" | "body" | undefined {
  const [had, has] = [before, after].map((text) => filled(withoutStrings(text).split("\n"))) as [string[], string[]]
  const stubs = (lines: string[]) => lines.filter((line) => STUB.test(line.replace(/^.*[:{] +| *\}$/g, ""))).length
  const lost = had.length - has.length
  const isEmpty = (lines: string[]) =>
    /^(?:\W|end)*$/.test(lines.slice(1).join("")) && /(?:[{:)]|\{ *\})$/.test(lines[0] ?? "")
  if (isEmpty(has) && !isEmpty(had) && lost > 0 && !/\breturn\b|=>/.test(has[0] ?? "")) return "definition"
  if (stubs(has) > stubs(had) && (lost > 0 || has.length <= 2)) return "definition"
  return lost >= MANY_LINES && lost > has.length ? "body" : undefined
}

/** An import may go if the change ended its use, or if another import now brings its names. */
function missingImports(before: Outline, after: Outline): Omission[] {
  const wordsIn = (outline: Outline, areImports: boolean) => {
    const units = outline.units.filter(({ kind }) => (kind === "import") === areImports)
    return new Set(units.flatMap((unit) => wordsOf(textOf(outline, unit))))
  }
  const [usedBefore, usedAfter, imported] = [wordsIn(before, false), wordsIn(after, false), wordsIn(after, true)]
  const importsOf = (outline: Outline) => outline.units.filter(({ kind }) => kind === "import")
  const hasAsMany = importsOf(after).length >= importsOf(before).length
  return importsOf(before).flatMap((unit): Omission[] => {
    const text = textOf(before, unit)
    const names = wordsOf(text.replace(/^from \S+|from ["'].*/, "")).filter((word) => !IMPORT_KEYWORDS.has(word))
    const absent = names.filter((word) => !imported.has(word))
    const isNeeded = absent.some((word) => usedAfter.has(word))
    const isAccountedFor = absent.length < names.length || hasAsMany || absent.some((word) => usedBefore.has(word))
    return isNeeded || !isAccountedFor ? [{ kind: "import", what: text.split("\n", 1)[0] ?? "" }] : []
  })
}

/** The lines outside functions and imports. A function's body is the model's to rewrite. */
function looseLines(outline: Outline, units: Unit[], skipped = new Set<string>(), prefix = ""): string[] {
  return units.flatMap((unit) => {
    if (unit.kind === "function" || unit.kind === "import" || skipped.has(prefix + unit.name)) return []
    if (unit.kind === "class") return looseLines(outline, unit.members, skipped, `${prefix}${unit.name}.`)
    return filled(outline.lines.slice(unit.start, unit.end))
  })
}

/** Lines that vanish with nothing in their place. With `needsOverlap`, text that shares little replaces nothing. */
function missingLines(before: string[], after: string[], needsOverlap: boolean): Omission[] {
  const stillThere = new Set(after)
  const words = (lines: string[]) => wordsOf(lines.join("\n").toLowerCase())
  const lost = compare(before, after).flatMap(({ isSame, oldStart, oldEnd, newStart, newEnd }) => {
    if (isSame) return []
    const added = after.slice(newStart, newEnd).filter((line) => !ELLIPSIS.test(line))
    const removed = before.slice(oldStart, oldEnd)
    const addedWords = new Set(words(added))
    const [all, gone] = [words(removed), words(removed).filter((word) => !addedWords.has(word))]
    // Lines that were only joined or wrapped anew have kept their words.
    if (gone.length === 0 && added.length > 0) return []
    // A line that is still in the file has moved, unless the file now has fewer copies of it.
    const vanished = removed.filter((line) => !stillThere.has(line) || after.length < before.length)
    const isEverything = removed.length === before.length
    const isUnrelated = needsOverlap && isEverything && gone.length * 2 > all.length
    return isUnrelated || vanished.length > added.length ? vanished : []
  })
  return lost.map((what) => ({ kind: "line", what }))
}
