import { isBlank, similarity, wordsOf } from "../lines"
import { refused, type Refused } from "../verdict"
import { withoutStrings } from "./escapes"
import { extensionOf, isSource } from "./file-types"

const ELLIPSIS = /\.{3,}|…+/
const COMMENT = /(?:\/\/+|\/\*+|<!--|\(\*|\{#|(?<!\S)(?:#+|--|;+|%+|REM\b)|^\*(?= ))(.*?)(?:\*\/|-->|\*\)|#\}|$)/
/** Without a comment's marker: `... rest of the file`, `[unchanged]`. */
const ASIDE = /^(?:(?:\.{3}|…)(?: .*)?|[[(<].*[\])>]|[*_]+[[(].*[\])][*_]+)$/
const COMMENT_OR_STRING = /(?:\/\/|# ).*|"""[^]*?"""|'{3}[^]*?'{3}|"(?:\\.|[^"\\\n])*"|'.'|`[^`]*`/g
const FENCED = /^ *(```|~~~)[^]*?^ *\1/gm
const MAX_LENGTH = 160
const MAX_COMPARISONS = 10_000

const PART =
  "(?:code|file|func(?:tion)?|method|class|import|export|implementation|content|logic|body|line|test|case|route|" +
  "handler|style|rule|field|propertie|prop|member|definition|config(?:uration)?|setting|section|document|text|" +
  "component|module|script|entrie|item|option|helper|step|dependencie|service|target|everything|rest|else)(?:e?s)?"
const KEPT =
  "(?:(?:is |are |remains? |stays? |left |kept )?(?:unchanged|unmodified|untouched|the same|same|as (?:is|before|above|it was))" +
  "(?: as (?:before|above|(?:the )?original))?|(?:is |are )?(?:omitted|elided|truncated|not shown)|no changes?(?: needed)?)" +
  "(?: here| below| above| for brevity)?"
const HERE = "(?:(?:goes |go |continues? )?here|continues?|follows?|below|above|remains?)"
const EARLIER = "(?:existing|previous|original|remaining|other|unchanged|same|old)"
const NAME = "(?:(?!is |are )\\S+ )"

/** Comments that say, and say only, that something was left out. */
const SAYS_LEFT_OUT = new RegExp(
  "^(?:todo )?(?:keep |leave )?(?:all )?(?:the |your )?(?:" +
    [
      `(?:rest|remainder) of ${NAME}{0,3}${PART}(?: ${KEPT}| ${HERE})?`,
      `(?:rest|remainder) of ${NAME}{1,4}${KEPT}`,
      `${EARLIER} ${NAME}{0,2}${PART}(?: ${KEPT}| ${HERE})?`,
      `(?:${NAME}{0,4}${PART} ${NAME}{0,3})?${KEPT}`,
    ].join("|") +
    ")$|^.{0,8}(?:其[余他它餘]|原有|现有|剩余|以下).{0,10}(?:不变|不變|省略)$|^(?:此处)?(?:省略|保持不变).{0,8}$",
)
/** Next to an ellipsis, one such word is enough. */
const HINTS = new RegExp(
  `\\b(?:${EARLIER}|rest|more|omitted|before|snip|etc|so on|resto?|reste|restlicher?|existente?|unverändert|inchangé)\\b|` +
    "其[余他它餘]|原有|现有|不变|省略|既存|残り|остальн|без изменений|기존|생략|나머지",
)

interface Placeholder {
  /** It could not be an ordinary comment, so less loss is evidence enough. */
  isPlain: boolean
  words: string
}

function placeholderIn(line: string, name: string): Placeholder | undefined {
  if (line.length > MAX_LENGTH) return undefined
  // A bare ellipsis is code in Python and YAML, and punctuation in prose.
  const isCode = !isSource(name) || /^(?:pyi?|ya?ml|p[lm])$/.test(extensionOf(name))
  if (/^(?:\.{3}|…)$/.test(line) && isCode) return undefined
  const isHeading = line.startsWith("#") && /^(?:mdx?|markdown)$/.test(extensionOf(name)) && !ELLIPSIS.test(line)
  const said =
    COMMENT.exec(withoutStrings(line))?.[1] ?? (ASIDE.test(line) && !/^<\w.*>.*>$/.test(line) ? line : undefined)
  if (said === undefined || isHeading) return undefined

  const words = wordsOf(said.toLowerCase()).join(" ")
  const hasEllipsis = ELLIPSIS.test(said)
  const isShort = words.split(" ").length <= 10
  if (SAYS_LEFT_OUT.test(words)) return { words, isPlain: hasEllipsis || !/^(?:other|old|original|same)\b/.test(words) }
  if (hasEllipsis && isShort && HINTS.test(words)) return { words, isPlain: /^[\s([]*(?:\.{3}|…)/.test(said) }
  const isFramed = /^[\s([]*(?:\.{3}|…)(?:.*(?:\.{3}|…))?[\s)\]]*$/.test(said)
  return (isFramed && isShort) || new RegExp(` ${KEPT}$`).test(words) ? { words, isPlain: isFramed } : undefined
}

/** Inside a fence or a string of several lines, a placeholder is an example. Such lines are emptied. */
function withoutQuotedLines(text: string, name: string): string {
  const empty = (found: string) => (found.includes("\n") ? found.replace(/[^\n]+/g, "") : found)
  return text.replace(isSource(name) ? COMMENT_OR_STRING : FENCED, empty)
}

/** Refuses a change from `before` to `after` that puts a new placeholder where lines vanish. Both have LF. */
export function refusePlaceholder(before: string, after: string, name: string): Refused | undefined {
  const oldLines = before.split("\n").map((line) => line.trim())
  const newLines = after.split("\n").map((line) => line.trim())
  // Where each line was, or -1 if it was there more than once.
  const places = new Map<string, number>()
  oldLines.forEach((line, index) => places.set(line, places.has(line) ? -1 : index))
  const kept = new Set(newLines)
  const anchors = newLines.map((line) => (isBlank(line) ? -1 : (places.get(line) ?? -1)))

  const unquoted = withoutQuotedLines(after, name).split("\n")
  let checkedUntil = 0
  for (const [index, line] of newLines.entries()) {
    const isNew = !places.has(line) && index >= checkedUntil && unquoted[index] !== ""
    const found = isNew && placeholderIn(line, name)
    if (!found) continue

    const above = anchors.findLastIndex((place, at) => at < index && place >= 0)
    const from = (anchors[above] ?? -1) + 1
    const below = anchors.findIndex((place, at) => at > index && place >= from)
    const newEnd = below < 0 ? newLines.length : below
    const gone = oldLines.slice(from, anchors[below]).filter((each) => !kept.has(each) && wordsOf(each).length)
    const come = newLines
      .slice(above + 1, newEnd)
      .filter((each) => !places.has(each) && each !== line && !isBlank(each))
    if (!gone.length) checkedUntil = newEnd
    if (!isLoss(found, gone, come)) continue
    return refused(
      "placeholder",
      `Nothing was changed: "${line}" is a placeholder, and ${gone.length} of the file's lines would be lost in its ` +
        "place. Text is written exactly as it is sent. Send every line in full, or edit only the lines that change. " +
        "To remove them on purpose, leave that comment out; a second edit can add it.",
    )
  }
  return undefined
}

function isLoss({ isPlain, words }: Placeholder, gone: string[], come: string[]): boolean {
  const goneText = gone.join("\n").toLowerCase()
  // "load and save unchanged" is a placeholder if those are what vanishes, and "the order is unchanged" is a remark.
  const isRemark =
    words !== "" && !isPlain && !SAYS_LEFT_OUT.test(words) && !HINTS.test(words.replace(/unchanged|same|before/g, ""))
  if (isRemark && !words.split(" ").some((word) => goneText.includes(` ${word}(`))) return false
  if (gone.length - come.length >= 2) return true
  if (!isPlain || gone.length * come.length > MAX_COMPARISONS) return false
  // A line that was reworded has not vanished.
  const reworded = come.map(wordsOf)
  const vanished = gone.filter((line) => !reworded.some((other) => similarity(wordsOf(line), other) >= 0.5))
  const isCode = (line: string) => COMMENT.exec(line)?.index !== 0
  return vanished.filter(isCode).length >= (come.length > gone.length - vanished.length || !words ? 2 : 1)
}
