import { wordsOf } from "../../../runtime/words"
import { extensionOf, isProgram, isSource } from "../file-types"
import { indentOf, similarity } from "../lines"
import { withoutStrings } from "../quoting"
import type { Finding } from "../verdict"
import type { AddedLine, FileChange } from "./change"

const ELLIPSIS = /\.{3}|…/
const COMMENT =
  /(?:\/\/+|\/\*+|<!--|\(\*|\{#|"""|(?<!\S)(?:#+|--|;+|%+|REM\b)|^(?:\*|'|::)(?= ))(.*?)(?:\*\/|-->|\*\)|#\}|"""|$)/
/** A remark with no comment marker, such as `... more` or `[unchanged]`. */
const ASIDE = /^(?:(?:\.{3}|…)(?: .*)?|[*_]*[[(].*[\])][*_]*|<[^<>]* [^<>=]*>|(?:the )?rest of .*)$/i
/** Code that is no whole statement, so that a comment after it may stand for a body. */
const NO_STATEMENT = /^\W*(?:pass\s*)?$|[{[(:,>]\s*$/

const EARLIER = "(?:existing|previous|original|remaining|other|unchanged|\\d+ more)"
const PART = "(?:code|file|function|method|class|import|implementation|content|logic|line|test|item|setting)(?:e?s)?"
const KEPT =
  "(?:(?:is|are|remains?|stays?) )?(?:exactly )?(?:unchanged|untouched|(?:the )?same|omitted|as (?:before|is|they are))"
const TAIL = `(?: ${KEPT})?(?: here| goes here| as before| for brevity)?$`
/** Remarks that say only that something was left out. The ellipsis covers other languages. */
const SAYS_LEFT_OUT = new RegExp(
  `^(?:todo |keep |insert )?(?:the |your )?(?:rest(?: of (?:the |your )?\\S+(?: ${PART})?)?|everything else|` +
    `${EARLIER} (?:\\S+ ){0,2}${PART}|${EARLIER} \\S+(?= ${KEPT})|(?=${KEPT})\\S+(?: same)?)${TAIL}|不变$|省略`,
)
/** These could also be a heading or an ordinary comment. */
const MAY_SAY_LEFT_OUT = new RegExp(`^(?:(?:keep )?${EARLIER} \\S+|snip|no changes(?: \\S+){0,3})$`)
const HINTS_AT_MORE = new RegExp(`\\b(?:${EARLIER}|rest|more)\\b`)
const ENDS_AS_KEPT = new RegExp(` ${KEPT}$`)

const NO_HEADING = new RegExp(`${ELLIPSIS.source}|\\b(?:rest|code|${KEPT})\\b|不变|省略`, "i")

const MAX_LENGTH = 160
const MAX_WORDS = 10
/** Each placeholder costs a pass over the changed lines. */
const MAX_PLACEHOLDERS = 30

/** `isPlain` means that the line cannot be anything else, such as a heading or an ordinary comment. */
interface Placeholder {
  isPlain: boolean
  /** For a remark such as "load and save are unchanged", the words that may name what is left out. */
  names?: string[]
}

/** Finds a new remark such as `// ... existing code` that stands where lines of the file vanish. */
export function findPlaceholder(change: FileChange): Finding | undefined {
  const { added, removed } = change
  const kept = new Set(added.map(({ text }) => text.trim()))
  const old = removed.map((line) => line.trim())
  const goneFrom = (lines: string[]) => lines.filter((line) => !kept.has(line) && /[\p{L}\p{N}]/u.test(line))
  if (!goneFrom(old).length) return undefined

  const isAnchor = (line: AddedLine) => !line.isNew && /\w/.test(line.text)
  for (const [line, { isPlain, names }] of placeholdersIn(change).slice(0, MAX_PLACEHOLDERS)) {
    // The lines that it replaces lie between the nearest kept lines above and below it.
    const index = added.indexOf(line)
    const [above, below] = [added.slice(0, index).findLast(isAnchor), added.slice(index).find(isAnchor)]
    const from = above ? old.indexOf(above.text.trim()) + 1 : 0
    const to = below ? old.indexOf(below.text.trim(), from) : -1
    const gone = goneFrom(old.slice(from, to < 0 ? undefined : to))
    const come = added
      .slice(above ? added.indexOf(above) : 0, below && added.indexOf(below))
      .filter((each) => each !== line && each.isNew && each.text.trim())
    if (names && !names.some((name) => gone.some((each) => each.toLowerCase().includes(` ${name}(`)))) continue

    const newWords = new Set(wordsOf(come.map(({ text }) => text).join("\n")))
    const wasRewritten = (words: string[]) =>
      similarity(
        words,
        words.filter((word) => newWords.has(word)),
      ) > 0.6
    const lost = isPlain ? gone.filter((each) => !wasRewritten(wordsOf(each)) && !isComment(each)).length : 0
    const isLoss = gone.length - come.length >= 2 || lost >= (come.length ? 2 : 1)
    // "The rest" may also stand for lines that were elsewhere in the file.
    const isRest = isPlain && /\b(?:rest|existing)\b/i.test(line.text) && goneFrom(old).length > change.newLines.length
    if (isLoss || isRest) return finding(line, isPlain)
  }
  return undefined
}

/** For a file that may not be read: what vanishes is unknown, but a placeholder is never a file's real content. */
export function findAnyPlaceholder(change: FileChange): Finding | undefined {
  const found = placeholdersIn(change).filter(([, { names }]) => !names)
  const [line, placeholder] = found.find(([, { isPlain }]) => isPlain) ?? found[0] ?? []
  return line && finding(line, placeholder?.isPlain ?? false)
}

function finding({ text }: AddedLine, isCertain: boolean): Finding {
  const evidence =
    `"${text.trim()}" is a placeholder, and the lines that it stands for would be lost: text is written exactly as ` +
    "it is sent. Use edit on only the lines that change, or send every line in full. " +
    "To remove those lines on purpose, leave that comment out."
  return { kind: "placeholder", evidence, isCertain }
}

const isComment = (line: string): boolean => line.length <= MAX_LENGTH && COMMENT.exec(line)?.index === 0

function placeholdersIn(change: FileChange): [AddedLine, Placeholder][] {
  return change.added.flatMap((line, index): [AddedLine, Placeholder][] => {
    const found = line.isNew && line.text.length <= MAX_LENGTH && placeholderIn(line.text.trim(), change.name)
    // Directly above new code, a comment such as "Existing database settings" may just describe that code.
    const next = change.added[index + 1]
    if (found && next?.isNew && next.text.trim() && !(found.isPlain && NO_HEADING.test(line.text))) return []
    // Inside a string of several lines or a code block, it is an example.
    return found && !change.isQuoted(line.start + indentOf(line.text).length) ? [[line, found]] : []
  })
}

function placeholderIn(line: string, name: string): Placeholder | undefined {
  const remark = remarkIn(line, name)
  if (remark === undefined) return undefined
  const words = wordsOf(remark.toLowerCase())
  const phrase = words.join(" ")
  if (words.length > MAX_WORDS) return undefined
  const startsWithEllipsis = /^[\s([*_]*(?:\.{3}|…)/.test(remark)
  if (SAYS_LEFT_OUT.test(phrase)) return { isPlain: startsWithEllipsis || !/^(?:other \S+|(?:the )?\S+)$/.test(phrase) }
  // A comment that starts with an ellipsis may also continue the sentence of an earlier comment.
  if (startsWithEllipsis) return { isPlain: !words.length || /(?:\.{3}|…)[\s)\]*_]*$/.test(remark) }
  if (MAY_SAY_LEFT_OUT.test(phrase) || (ELLIPSIS.test(remark) && HINTS_AT_MORE.test(phrase))) return { isPlain: false }
  return ENDS_AS_KEPT.test(phrase) ? { isPlain: false, names: words } : undefined
}

/** The text of a line's comment or aside, if the line has no statement that the comment could be about. */
function remarkIn(line: string, name: string): string | undefined {
  const extension = extensionOf(name)
  // A bare ellipsis is code in Python, Perl and YAML, and punctuation in prose.
  if (/^(?:\.{3}|…)$/.test(line) && (!isSource(name) || /^(?:pyi?|p[lm]|ya?ml)$/.test(extension))) return undefined
  if (line.startsWith("#") && /^(?:mdx?|markdown)$/.test(extension) && !ELLIPSIS.test(line)) return undefined
  const code = line.startsWith('"""') ? line : withoutStrings(line)
  const comment = COMMENT.exec(code)
  if (!comment) {
    if (ASIDE.test(line) && !/^\[\.{3}\w/.test(line)) return line
    return isProgram(name) ? /\{ ?(\.{3}|…) ?\}[,;)]*$/.exec(code)?.[1] : undefined
  }
  return NO_STATEMENT.test(code.slice(0, comment.index)) || ELLIPSIS.test(comment[0]) ? comment[1] : undefined
}
