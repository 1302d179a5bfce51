import { NAMESPACE } from "../json/tagged-arguments"
import { MARKER } from "./elements"
import { readTextCalls } from "./parser"
import { Prose } from "./prose"
import { comments, stanceOf, type Channel } from "./stance"
import { BUILT_IN_TOOLS } from "../../../pipeline/built-in-tools"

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
    `\\[(?:END_TOOL_|TOOL_|\\w{1,16}_call\\]|tool[ _]call|calling tool|${TOOL}\\(\\w+=)`,
    "(?:assistant|commentary|analysis)? ?to=functions\\.",
    `\\{\\s*["']name["']:\\s*["']${TOOL}["'],\\s*["']arguments["']|call:${TOOL}\\{`,
    `Action: ${TOOL}\\s+Action Input:`,
  ].join("|"),
  "gi",
)
const KEY = "(?:file_?)?path|command|pattern|content|url|patchText"
/** In any notation: a line with no prose but signs and one label, then a tool's name, and a value for one of its keys. */
const NAME_AND_ARGUMENT = new RegExp(
  `^(?:[^\\w\\s*|#>+-][^\\w\\n]{0,3}(?:\\w{1,16}[^\\w\\n]{1,3}){0,2}|(?:tool|call|function|action)\\w{0,6}: ?|(?=\\w+[({\\n]))${TOOL}(?!: )\\W{1,8}` +
    `(?:\\w{1,12}\\W{1,4})?(?:${KEY})["']?(?: ?=|:(?! ?str))`,
  "im",
)
const ENDS_IN_PROSE = /[.!?。！？`]$/
const ENDS_IN_MARKUP = /[>\]}]$/
const CLOSING_TAGS = /(?:<\/[^<>\n]{1,40}>\s*){2}$/y
const MAX_COMMENT_LENGTH = 2000

/** Whether a reply from which no call could be read was meant to make one. */
export function hasFailedCall(text: string, channel: Channel): boolean {
  const reply = text.trimEnd()
  return hasMarkup(reply, channel) || endsInUnknownFormat(reply, channel)
}

function endsInUnknownFormat(reply: string, channel: Channel): boolean {
  const start = ENDS_IN_PROSE.test(reply.slice(-1)) ? -1 : reply.search(NAME_AND_ARGUMENT)
  if (start < 0) return false
  const prose = new Prose()
  prose.add(reply.slice(0, start))
  return !prose.isQuoting && stanceOf(prose.tail, channel) !== "shows"
}

function hasMarkup(reply: string, channel: Channel): boolean {
  const prose = new Prose()
  let read = 0
  for (const { index } of reply.matchAll(MARKUP)) {
    prose.add(reply.slice(read, index))
    read = index
    CLOSING_TAGS.lastIndex = index
    // A tag in the middle of a sentence is a word of that sentence.
    if (prose.isQuoting || (prose.isMidSentence && !CLOSING_TAGS.test(reply))) continue

    const stance = stanceOf(prose.tail, channel)
    if (stance === "shows") return false
    const rest = reply.slice(index)
    if (ENDS_IN_MARKUP.test(rest.slice(-1)) || isCutOff(rest)) return true
    return (stance === "acts" || stance === "looks") && goesOnAsIfRun(rest)
  }
  return false
}

/** Whole calls, and then prose that does not speak about them. What lies between further calls is made up. */
function goesOnAsIfRun(markup: string): boolean {
  const reading = readTextCalls(markup)
  const lastBracket = Math.max(...[">", "]", "}"].map((bracket) => markup.lastIndexOf(bracket)))
  const end = reading.is === "spoiled" && reading.length ? reading.length : lastBracket + 1
  const commentsAt = (at: number) => comments(markup.slice(at, at + MAX_COMMENT_LENGTH).split(MARKUP)[0] ?? "")
  return readTextCalls(markup.slice(0, end)).is === "calls" && ![end, lastBracket + 1].some(commentsAt)
}

/** A tag and one word can be a sentence, too. */
function isCutOff(markup: string): boolean {
  return readTextCalls(markup).is === "unfinished" && !/^<[^<>]*> [^<>{[]*$/.test(markup)
}
