import { NAMESPACE } from "../json/tagged-arguments"
import { MARKER } from "./elements"
import { readTextCalls } from "./parser"
import { MarkdownPosition } from "./markdown-position"
import type { Markup } from "./may-run"
import { BUILT_IN_TOOLS } from "../../../pipeline/built-in-tools"
import { spokenPart } from "../../../pipeline/thoughts"

const TOOL = `(?:${[...BUILT_IN_TOOLS].join("|")})`
const TAG_NAMES = "tool(?:_?(?:call|use|code|name)s?)?|function(?:_calls?)?|calls|invoke|parameter|arg_(?:key|value)"
/** The markup of a call in any format, known to us or not. */
const MARKUP = new RegExp(
  [
    `(?:${MARKER})?</?${NAMESPACE}(?:${TAG_NAMES})[>=:| ]`,
    "<(?:[|｜]|start_)(?:[\\w▁:]{0,24}[_▁:])?(?:tool|call|func|invoke|act(?:ion)?[_|]|python_)",
    "<\\|open\\|>(?:tools|call)",
    // Any token or tag that is followed by a tool's name, or is one.
    `<[^<>\\s]{1,32}>\\s?${TOOL}\\s?[<({][^/]`,
    `<(?:${TOOL}|\\w{1,16}_(?:file|command))(?:>\\s*[<{]| \\w+=")|<(?:bash|shell)>`,
    `\\[(?:END_TOOL_|TOOL_|\\w{1,16}_call\\]|(?:assistant )?tool[ _]call|calling tool|${TOOL}\\(\\w+=)`,
    "(?:assistant|commentary|analysis)? ?to=functions\\.",
    `\\{\\s*["']name["']:\\s*["']${TOOL}["'],\\s*["']arguments["']|call:${TOOL}\\{`,
    `Action: ${TOOL}\\s+Action Input:`,
  ].join("|"),
  "gi",
)
const KEY = "(?:file_?)?path|command|pattern|content|url|patchText"
/** A call in an unknown notation: a line that starts with signs or a label, a tool's name, and one of its keys. */
const NAME_AND_ARGUMENT = new RegExp(
  `^(?:[^\\w\\s*|#>+-][^\\w\\n]{0,3}(?:\\w{1,16}[^\\w\\n]{1,3}){0,2}|(?:tool|call|function|action)\\w{0,6}: ?|(?=\\w+[({\\n]))${TOOL}(?!: )\\W{1,8}` +
    `(?:\\w{1,12}\\W{1,4})?(?:${KEY})["']?(?: ?=|:(?! ?str))`,
  "im",
)
const ENDS_IN_PROSE = /[.!?。！？`]$/
const ENDS_IN_MARKUP = /[>\]})]$/
const CLOSING_TAGS = /(?:<\/[^<>\n]{1,40}>\s*){2}$/y

/** Finds call markup that cannot run: it is malformed, cut off, in an unknown format, or followed by more text. */
export function findStrayCalls(text: string, isReasoning: boolean): Markup | undefined {
  const reply = text.trimEnd()
  const start = startOfMarkup(reply) ?? startOfUnknownFormat(reply)
  if (start === undefined) return undefined
  const rest = reply.slice(start)
  const { calls, length } = readTextCalls(rest)
  const isMarkup =
    calls.length > 0 || ENDS_IN_MARKUP.test(rest.slice(-1)) || isCutOff(rest) || NAME_AND_ARGUMENT.test(rest)
  if (!isMarkup) return undefined
  const after = calls.length > 0 ? rest.slice(length) : ""
  return { calls, prose: isReasoning ? "" : spokenPart(`${reply.slice(0, start)}\n${after}`), position: "stray" }
}

function startOfMarkup(reply: string): number | undefined {
  const position = new MarkdownPosition()
  let read = 0
  for (const { index } of reply.matchAll(MARKUP)) {
    position.add(reply.slice(read, index))
    read = index
    CLOSING_TAGS.lastIndex = index
    // A tag in the middle of a sentence is a word of that sentence.
    if (!position.isQuoting && (!position.isMidSentence || CLOSING_TAGS.test(reply))) return index
  }
  return undefined
}

function startOfUnknownFormat(reply: string): number | undefined {
  const start = ENDS_IN_PROSE.test(reply.slice(-1)) ? -1 : reply.search(NAME_AND_ARGUMENT)
  if (start < 0) return undefined
  const position = new MarkdownPosition()
  position.add(reply.slice(0, start))
  return position.isQuoting ? undefined : start
}

/** Whether markup stops before its call is complete. A tag that is followed by plain words is only a sentence. */
function isCutOff(markup: string): boolean {
  return readTextCalls(markup).is === "unfinished" && !/^<[^<>]*> [^<>{[]*$/.test(markup)
}
