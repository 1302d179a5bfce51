import { wordsOf } from "../lines"
import { withoutStrings } from "./escapes"
import { extensionOf, isProgram, isSource } from "./file-types"

const ELLIPSIS = /\.{3,}|…+/
const COMMENT =
  /(?:\/\/+|\/\*+|<!--|\(\*|\{#|(?<!\S)(?:#+|--|;+|%+|REM\b)|^(?:\*|'|::)(?= ))(.*?)(?:\*\/|-->|\*\)|#\}|$)/
/** Without a comment's marker: `... rest of the file`, `[unchanged]`. */
const ASIDE = /^(?:(?:\.{3}|…)(?: .*)?|[[(<].*[\])>]|[*_]+[[(].*[\])][*_]+)$/
const ELIDED_BODY = /\{ ?(\.{3}|…) ?\}[,;)]*$/
/** Code before a comment that leaves the comment to stand for a body. */
const NO_STATEMENT = /^\W*(?:pass\s*)?$|[{[(:,>]\s*$/
const MAX_LENGTH = 160

const PART =
  "(?:code|file|func(?:tion)?|method|class|import|export|implementation|content|logic|body|line|test|case|route|" +
  "handler|style|rule|field|propertie|prop|member|definition|config(?:uration)?|setting|section|document|text|" +
  "component|module|script|entrie|item|option|helper|step|dep|dependencie|service|target|everything|rest|else)(?:e?s)?"
const KEPT =
  "(?:(?:is |are |remains? |stays? |left |kept )?(?:exactly )?" +
  "(?:unchanged|unmodified|untouched|intact|not (?:modified|changed)|the same|same|as (?:is|before|above|it (?:is|was)|they (?:are|were)))" +
  "(?: as (?:before|above|(?:the )?original))?|(?:is |are )?(?:omitted|elided|truncated|not shown)|no changes?(?: needed)?)" +
  "(?: here| below| above| for brevity)?"
const HERE = "(?:(?:goes |go |continues? )?here|continues?|follows?|below|above|remains?)"
const EARLIER = "(?:existing|previous|original|remaining|other|unchanged|same|old)"
const NAME = "(?:(?!is |are )\\S+ )"
const OPENING = "^(?:todo )?(?:keep |leave )?(?:all )?(?:the |your )?"
const either = (...patterns: string[]) => new RegExp(patterns.join("|"))

/** Comments that say, and say only, that a part of a file was left out. */
const SAYS_LEFT_OUT = either(
  `${OPENING}(?:rest|remainder)(?: of ${NAME}{0,3}${PART})?(?: ${KEPT}| ${HERE})?$`,
  `${OPENING}\\d+ (?:more |other )${PART}$`,
  `${OPENING}${EARLIER} ${NAME}{0,2}${PART}(?: ${KEPT}| ${HERE})?$`,
  `${OPENING}(?:${NAME}{0,4}${PART} ${NAME}{0,3})?${KEPT}$`,
  "^.{0,8}(?:其[余他它餘]|原有|现有|剩余|以下).{0,10}(?:不变|不變|省略|同じ)$|^(?:此处)?(?:省略|保持不变).{0,8}$",
)
/** The same of anything else, or in more words. These could as well describe code. */
const MAY_SAY_LEFT_OUT = either(
  `^(?:(?:rest|remainder) of|(?:the |your )?(?:existing|remaining|previous|other)) ${NAME}{0,2}\\S+$`,
  "^the (?:rest|remainder) of (?:the |your )?\\S+$",
  `${OPENING}(?:(?:rest|remainder) of|${EARLIER}) ${NAME}{1,4}(?:${KEPT}\\b|preserved$|(?:is |are )?identical\\b)`,
  `^(?:keep|insert|paste|put) (?:\\S+ ){0,2}(?:rest of|${EARLIER}) (?:\\S+ ){0,2}(?:code|(?:function|method|implementation)s?)\\b`,
  `\\b(?:rest of|${EARLIER}) (?:\\S+ ){1,4}go(?:es)? here$`,
  "^(?:snip(?:ped)?|etc|and so on|no changes (?:to \\S+|(?:below|above|after|before) (?:here|this \\S+)))$",
  "^(?:其[余他它餘]|原有|现有)的?.{2,4}$|^(?:el |le |der )?(?:rest[oe]?|остальн\\S+) .*(?:sin cambios|inchangé|unverändert|без изменений)$",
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
  if (docstring && (ELLIPSIS.test(docstring) || /^rest of /i.test(docstring))) return docstring
  if (!isSource(name) && /^(?:the )?(?:rest|remainder) of /i.test(line)) return line

  const code = withoutStrings(line)
  const comment = COMMENT.exec(code)
  // After a statement, a comment speaks of that statement.
  if (comment)
    return NO_STATEMENT.test(code.slice(0, comment.index)) || ELLIPSIS.test(comment[0]) ? comment[1] : undefined
  const isElement = /^<\w.*>.*>$/.test(line)
  if (ASIDE.test(line) && !isElement) return line
  return isProgram(name) ? ELIDED_BODY.exec(code)?.[1] : undefined
}

export function placeholderIn(line: string, name: string): Placeholder | undefined {
  const aside = asideIn(line, name)
  if (aside === undefined) return undefined
  const words = wordsOf(aside.toLowerCase())
  const phrase = words.join(" ")
  const hasEllipsis = ELLIPSIS.test(aside)
  const found = (isPlain: boolean): Placeholder => ({ words, certainty: isPlain ? "plain" : "likely" })

  if (SAYS_LEFT_OUT.test(phrase)) {
    return found(hasEllipsis || !/^(?:old|original|same|other) \S+$|^(?:the )?(?:same|rest|remainder)$/.test(phrase))
  }
  if (MAY_SAY_LEFT_OUT.test(phrase)) return found(hasEllipsis)
  if (words.length > MAX_WORDS) return undefined
  if (hasEllipsis && HINTS.test(phrase)) return found(STARTS_WITH_ELLIPSIS.test(aside))
  if (STARTS_WITH_ELLIPSIS.test(aside) && ENDS_WITH_ELLIPSIS.test(aside)) return found(true)
  return ENDS_AS_KEPT.test(phrase) ? { words, certainty: "named" } : undefined
}
