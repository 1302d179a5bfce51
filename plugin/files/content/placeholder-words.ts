import { wordsOf } from "../lines"
import { withoutStrings } from "./escapes"
import { extensionOf, isSource } from "./file-types"

const ELLIPSIS = /\.{3,}|…+/
const COMMENT = /(?:\/\/+|\/\*+|<!--|\(\*|\{#|(?<!\S)(?:#+|--|;+|%+|REM\b)|^\*(?= ))(.*?)(?:\*\/|-->|\*\)|#\}|$)/
/** Without a comment's marker: `... rest of the file`, `[unchanged]`. */
const ASIDE = /^(?:(?:\.{3}|…)(?: .*)?|[[(<].*[\])>]|[*_]+[[(].*[\])][*_]+)$/
const MAX_LENGTH = 160

const PART =
  "(?:code|file|func(?:tion)?|method|class|import|export|implementation|content|logic|body|line|test|case|route|" +
  "handler|style|rule|field|propertie|prop|member|definition|config(?:uration)?|setting|section|document|text|" +
  "component|module|script|entrie|item|option|helper|step|dependencie|service|target|everything|rest|else)(?:e?s)?"
const KEPT =
  "(?:(?:is |are |remains? |stays? |left |kept )?(?:unchanged|unmodified|untouched|the same|same|as (?:is|before|above|it (?:is|was)|they (?:are|were)))" +
  "(?: as (?:before|above|(?:the )?original))?|(?:is |are )?(?:omitted|elided|truncated|not shown)|no changes?(?: needed)?)" +
  "(?: here| below| above| for brevity)?"
const HERE = "(?:(?:goes |go |continues? )?here|continues?|follows?|below|above|remains?)"
const EARLIER = "(?:existing|previous|original|remaining|other|unchanged|same|old)"
const NAME = "(?:(?!is |are )\\S+ )"

/** Comments that say, and say only, that something was left out. */
const SAYS_LEFT_OUT = new RegExp(
  "^(?:todo )?(?:keep |leave )?(?:all )?(?:the |your )?(?:" +
    [
      `(?:rest|remainder)(?: of ${NAME}{0,3}${PART})?(?: ${KEPT}| ${HERE})?`,
      `\\d+ (?:more |other )${PART}`,
      `(?:(?:rest|remainder) of|remaining|other|existing|previous) ${NAME}{1,4}${KEPT}`,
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

const ENDS_AS_KEPT = new RegExp(` ${KEPT}$`)
const STARTS_WITH_ELLIPSIS = /^[\s([]*(?:\.{3}|…)/
const ENDS_WITH_ELLIPSIS = /(?:\.{3}|…)[\s)\]]*$/
const MAX_WORDS = 10

export interface Placeholder {
  /**
   * A `plain` one can be nothing else. A `likely` one could be a heading or a musing.
   * A `named` one, such as "load and save are unchanged", is one only if those are what vanishes.
   */
  certainty: "plain" | "likely" | "named"
  words: string[]
}

export const isComment = (line: string): boolean => COMMENT.exec(line)?.index === 0

/** What a trimmed line says beside the code, if anything. */
function asideIn(line: string, name: string): string | undefined {
  const extension = extensionOf(name)
  // A bare ellipsis is code in Python, Perl and YAML, and punctuation in prose.
  if (/^(?:\.{3}|…)$/.test(line) && (!isSource(name) || /^(?:pyi?|p[lm]|ya?ml)$/.test(extension))) return undefined
  const isHeading = line.startsWith("#") && /^(?:mdx?|markdown)$/.test(extension) && !ELLIPSIS.test(line)
  if (isHeading || line.length > MAX_LENGTH) return undefined
  const docstring = /^(?:"""|'{3})(.+)(?:"""|'{3})$/.exec(line)?.[1]
  if (docstring && ELLIPSIS.test(docstring)) return docstring
  if (!isSource(name) && /^(?:the )?(?:rest|remainder) of /i.test(line)) return line
  const isElement = /^<\w.*>.*>$/.test(line)
  return COMMENT.exec(withoutStrings(line))?.[1] ?? (ASIDE.test(line) && !isElement ? line : undefined)
}

export function placeholderIn(line: string, name: string): Placeholder | undefined {
  const aside = asideIn(line, name)
  if (aside === undefined) return undefined
  const words = wordsOf(aside.toLowerCase())
  const phrase = words.join(" ")
  const hasEllipsis = ELLIPSIS.test(aside)
  const found = (isPlain: boolean): Placeholder => ({ words, certainty: isPlain ? "plain" : "likely" })

  if (SAYS_LEFT_OUT.test(phrase))
    return found(hasEllipsis || !/^(?:other|old|original|same|rest$|remainder$)/.test(phrase))
  if (words.length > MAX_WORDS) return undefined
  if (hasEllipsis && HINTS.test(phrase)) return found(STARTS_WITH_ELLIPSIS.test(aside))
  if (STARTS_WITH_ELLIPSIS.test(aside) && ENDS_WITH_ELLIPSIS.test(aside)) return found(true)
  return ENDS_AS_KEPT.test(phrase) ? { words, certainty: "named" } : undefined
}
