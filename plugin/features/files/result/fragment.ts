import { wordsOf } from "../../../runtime/words"
import { extensionOf, isProgram, isSettings, isSource } from "../file-types"
import { filledLines, indentOf, isBlank } from "../lines"
import type { Finding } from "../verdict"
import type { FileChange } from "./change"

/** A function, class, key or heading, with the lines that belong to it. */
interface Section {
  name: string
  lines: string[]
}

/** Lines that never start a section: brackets, comments, decorators and labels. */
const NO_HEADER = /^\s*(?:$|[{([,;][{}()[\]\s,;]*$|[)\]}]|\/[/*]|\*|#|@|--|<\/|end\b|(?:public|private|protected):)/
const CONTROL_FLOW = /^(?:if|elif|else|for|while|do|switch|case|match|try|except|catch|finally|with|return)\b/
const IMPORT = /^(?:import|from|use|using|package|require)\b/
const CONTAINER = /\b(?:class|namespace|impl|module|object)\b/
const ONE_LINE_FUNCTION = /\)[^=;]*(?:=>|\{|: \S)/
/** Markdown's title is left out, since a rewrite keeps it. */
const HEADINGS = new Map(Object.entries({ md: /^#{2,6} /, ini: /^\[.*\]$/, cfg: /^\[.*\]$/, toml: /^\[.*\]$/ }))
/** With less of the file gone, the model has evidently sent the whole of it. */
const MIN_LOST_SHARE = 0.15
const MAX_HEADER_LENGTH = 300
/** How many enclosing blocks, such as a namespace and a class, are looked into. */
const MAX_DEPTH = 3

/**
 * Finds a write that sends the one part that the model changed as if it were the whole file. A rewrite has new
 * sections, and a deliberate removal leaves the remaining ones as they were, so neither is found.
 */
export function findFragment({ name, before, after }: FileChange): Finding | undefined {
  const [oldLines, sentLines] = [filledLines(before), filledLines(after)]
  const [known, stays] = [new Set(oldLines), new Set(sentLines)]
  const dropsEnough = (lines: string[]) =>
    lines.filter((line) => !stays.has(line)).length >= MIN_LOST_SHARE * oldLines.length
  if (!dropsEnough(oldLines)) return undefined
  const { sent, changed, kept, lost } = compareSections(before, after, name)
  const fresh = sent.length - kept
  if (!changed.length || changed.length * 2 < kept || fresh > kept || lost.length < kept + 2 * fresh) return undefined
  if (!dropsEnough(lost.flatMap(({ lines }) => filledLines(lines.join("\n"))))) return undefined

  // A helper whose only use goes away with it was inlined.
  const used = new Set(wordsOf(changed.map(({ old }) => textOf(old)).join("\n")))
  const stillUsed = new Set(wordsOf(after))
  if (isProgram(name) && lost.every((each) => used.has(each.name) && !stillUsed.has(each.name))) return undefined
  const withWords = sentLines.filter((line) => /\w/.test(line))
  const isCopy =
    withWords.filter((line) => known.has(line)).length * 2 >= withWords.length ||
    changed.every(({ header }) => known.has(header)) ||
    (sent.length === 1 && changed[0]?.header === sentLines[0])
  if (!isCopy) return undefined

  // The lost sections are not named: a small model that is told their names goes on to edit those.
  const evidence =
    `write replaces the whole file, but this text is only a part of ${name}: the file has ${countLines(before)} lines ` +
    `and would be left with ${countLines(after)}. Use the edit tool for this change, with the old lines of that part as ` +
    "oldString and your new lines as newString."
  return { kind: "fragment", evidence }
}

const countLines = (text: string): number => text.trimEnd().split("\n").length

const textOf = ({ lines }: Section): string => filledLines(lines.join("\n")).join("\n")
const headerOf = ({ lines }: Section): string => lines[0]?.trim() ?? ""

/** Pairs the sections of the sent text with those of the file, by name. */
function compareSections(before: string, after: string, file: string) {
  let old = sectionsOf(before.split("\n"), file)
  const sent = sectionsOf(after.split("\n"), file, new Set(old.map(headerOf)))
  const names = new Set(sent.map(({ name }) => name))
  const isSent = ({ name }: Section) => names.has(name)
  // A method may be sent without its class.
  if (!old.some(isSent)) {
    old = old.flatMap((section) => {
      const inner = CONTAINER.test(headerOf(section)) ? sectionsOf(section.lines.slice(1), file) : []
      return inner.some(isSent) ? inner : [section]
    })
  }
  const oldByName = new Map(old.map((section) => [section.name, section]))
  const pairs = sent.flatMap((section) => {
    const match = oldByName.get(section.name)
    return match ? { old: match, header: headerOf(section), isChanged: textOf(section) !== textOf(match) } : []
  })
  // Where the file has one function and nothing else was sent, the statements around that function are what is lost.
  const isAlone = old.length === 1 && sent.length === 1 && outermostSections(after.split("\n"), file).length === 1
  const all = isAlone ? outermostSections(before.split("\n"), file).filter((each) => !IMPORT.test(headerOf(each))) : old
  const lost = all.filter((each) => !isSent(each) && !CONTAINER.test(isAlone ? headerOf(each) : ""))
  return { sent, kept: pairs.length, changed: pairs.filter(({ isChanged }) => isChanged), lost }
}

/**
 * The definitions, keys or headings of a text. If one class or similar block holds them all, they are the ones inside
 * it, unless its header is among `known`.
 */
function sectionsOf(lines: string[], file: string, known = new Set<string>(), depth = 0): Section[] {
  const isData = isSettings(file) || /^(?:jsonc?|ya?ml|toml)$/.test(extensionOf(file))
  // In data each line is a key, while the single lines of code are mostly imports, constants and calls.
  const isDefinition = (each: Section) =>
    !CONTROL_FLOW.test(headerOf(each)) &&
    !IMPORT.test(headerOf(each)) &&
    (each.lines.length > 1 || ONE_LINE_FUNCTION.test(headerOf(each).slice(0, MAX_HEADER_LENGTH)))
  const sections = outermostSections(lines, file).filter((each) => isData || isDefinition(each))
  const [only, another] = sections
  if (!only || another || depth === MAX_DEPTH || known.has(headerOf(only))) return sections
  const isContainer = isSource(file) && (isData || CONTAINER.test(headerOf(only)))
  const inner = isContainer ? sectionsOf(only.lines.slice(1), file, known, depth + 1) : []
  return inner.length ? inner : sections
}

/** Splits a text at its headings, or else at its least indented lines. */
function outermostSections(lines: string[], file: string): Section[] {
  const heading = HEADINGS.get(extensionOf(file))
  const usesHeadings = heading !== undefined && lines.some((line) => heading.test(line))
  if (!usesHeadings && !isSource(file)) return []
  const headers = lines.filter((line) => !NO_HEADER.test(line))
  const outermost = headers.reduce((least, line) => Math.min(least, indentOf(line).length), Infinity)

  const sections: Section[] = []
  for (const line of lines) {
    const depth = indentOf(line).length
    if (usesHeadings ? heading.test(line) : depth === outermost && !NO_HEADER.test(line)) {
      sections.push({ name: usesHeadings ? line.trim() : nameOf(line.slice(0, MAX_HEADER_LENGTH)), lines: [line] })
    } else if (!isBlank(line) && (usesHeadings || depth > outermost)) sections.at(-1)?.lines.push(line)
  }
  return sections
}

/** The last word before the parameters, value or body: `total` in `def total(items):` and in `const total = () => {`. */
function nameOf(header: string): string {
  // A Go method has its receiver before its name.
  const [start = ""] = header
    .replace(/^func \([^)]*\)/, "")
    .split(/(?<=\S)<|[(={]|:(?!:)(?<!::)| extends | implements /, 1)
  const words = wordsOf(start)
  // Tests are told apart by their titles, as in `test("adds", () => {`.
  const title = words.length === 1 ? (/^[^(]*\(\s*(["'`].*?["'`])/.exec(header)?.[1] ?? "") : ""
  return (words.at(-1) ?? header.trim()) + title
}
