import { wordsOf } from "../../../runtime/words"
import { extensionOf, isProgram, isSource } from "../file-types"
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
const CONTROL_FLOW =
  /^\s*(?:if|elif|else|for|while|do|switch|case|match|try|except|catch|finally|with|return|import|from|use)\b/
/** A title is left out, since a rewrite keeps it. */
const HEADING = /^#{2,6} |^\[[^\]]+\]\]?$/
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
  if (after.length >= before.length) return undefined
  const old = sectionsOf(before.split("\n"), name)
  const oldByName = new Map(old.map((section) => [section.name, section]))
  const sent = sectionsOf(after.split("\n"), name, oldByName)
  const sentNames = new Set(sent.map((section) => section.name))
  const kept = sent.filter((section) => oldByName.has(section.name))
  const textOf = (section?: Section) => filledLines(section?.lines.join("\n") ?? "").join("\n")
  const changed = kept.filter((section) => textOf(section) !== textOf(oldByName.get(section.name)))
  const lost = old.filter((section) => !sentNames.has(section.name))
  const fresh = sent.length - kept.length
  if (!changed.length || changed.length * 2 < kept.length || fresh > kept.length) return undefined
  if (lost.length < kept.length + 2 * fresh) return undefined
  const sentLines = new Set(filledLines(after))
  const gone = lost.flatMap((section) => filledLines(section.lines.join("\n"))).filter((line) => !sentLines.has(line))
  if (gone.length < MIN_LOST_SHARE * filledLines(before).length) return undefined

  // A helper whose only use goes away with it was inlined.
  const [oldWords, newWords] = [
    wordsOf(changed.map((each) => textOf(oldByName.get(each.name))).join("\n")),
    wordsOf(after),
  ]
  const [used, stillUsed] = [new Set(oldWords), new Set(newWords)]
  if (isProgram(name) && lost.every((each) => used.has(each.name) && !stillUsed.has(each.name))) return undefined
  const known = new Set(filledLines(before))
  const lines = filledLines(after).filter((line) => /\w/.test(line))
  const isCopy =
    lines.filter((line) => known.has(line)).length * 2 >= lines.length ||
    changed.every((section) => known.has(section.lines[0]?.trim() ?? "")) ||
    (sent.length === 1 && sent[0]?.lines[0] === after.trimStart().split("\n", 1)[0])
  if (!isCopy) return undefined

  // The lost sections are not named: a small model that is told their names goes on to edit those.
  const evidence =
    `write replaces the whole file, but this text is only a part of ${name}: the file has ${countLines(before)} lines ` +
    `and would be left with ${countLines(after)}. Use the edit tool for this change, with the old lines of that part as ` +
    "oldString and your new lines as newString."
  return { kind: "fragment", evidence }
}

const countLines = (text: string): number => text.trimEnd().split("\n").length

/** The outermost sections of a text. If one class or similar block holds everything, they are the sections inside it. */
function sectionsOf(lines: string[], file: string, known?: Map<string, Section>, depth = 0): Section[] {
  const usesHeadings =
    /^(?:mdx?|markdown|ini|toml|cfg)$/.test(extensionOf(file)) && lines.some((line) => HEADING.test(line))
  if (!usesHeadings && !isSource(file)) return []
  const isMarkdown = usesHeadings && !isSource(file)
  const candidates = lines.filter((line) => !isBlank(line) && !NO_HEADER.test(line))
  const outermost = candidates.reduce((least, line) => Math.min(least, indentOf(line).length), Infinity)
  const startsSection = (line: string) =>
    usesHeadings
      ? HEADING.test(line) && line.startsWith("#") === isMarkdown
      : indentOf(line).length === outermost && !NO_HEADER.test(line)

  const all: Section[] = []
  for (const line of lines) {
    if (startsSection(line)) all.push({ name: nameOf(line.slice(0, MAX_HEADER_LENGTH), usesHeadings), lines: [line] })
    // Comments and decorators at the outer level belong to the next section, so they are not compared.
    else if (usesHeadings || indentOf(line).length > outermost) all.at(-1)?.lines.push(line)
  }
  // In a program, single lines are mostly imports and constants. In data, each is a key.
  const isBlock = ({ lines }: Section) =>
    lines.length > 1 || /\)[^=;]*(?:=>|\{|: \S)/.test(lines[0]?.slice(0, MAX_HEADER_LENGTH) ?? "")
  const sections = all.filter((each) => !isProgram(file) || (isBlock(each) && !CONTROL_FLOW.test(each.lines[0] ?? "")))
  const [only] = sections
  const isContainer =
    sections.length === 1 &&
    !usesHeadings &&
    (!isProgram(file) || /\b(?:class|namespace|impl|module|object)\b/.test(only?.lines[0] ?? ""))
  const inner =
    only && isContainer && known?.get(only.name)?.lines[0] !== only.lines[0] && depth < MAX_DEPTH
      ? sectionsOf(only.lines.slice(1), file, known, depth + 1)
      : []
  return inner.length ? inner : sections
}

/** The last word before the parameters, value or body: `total` in `def total(items):` and in `const total = () => {`. */
function nameOf(header: string, isHeading: boolean): string {
  if (isHeading) return header.trim()
  // A Go method has its receiver before its name.
  const [start = ""] = header
    .replace(/^func \([^)]*\)/, "")
    .split(/(?<=\S)<|[(={]|:(?!:)(?<!::)| extends | implements /, 1)
  const words = wordsOf(start)
  // Tests are told apart by their titles, as in `test("adds", () => {`.
  const title = words.length === 1 ? (/^[^(]*\(\s*(["'`].*?["'`])/.exec(header)?.[1] ?? "") : ""
  return (words.at(-1) ?? header.trim()) + title
}
