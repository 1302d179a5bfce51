/** Cuts a text to a size, at the ends of lines, and says in it how to get the rest. */

/** How much a cut text may hold. `cost` must be additive: a text costs the sum of its lines. */
export interface Budget {
  cost: (text: string) => number
  total: number
}

/** Saves a text and returns the file's path, or `undefined` if it could not be saved. */
export type Save = (text: string) => string | undefined

/** `read` truncates longer lines, so those are saved in pieces. */
const MAX_LINE = 2000
const PIECE_OF_LONG_LINE = /[^]{1,400}\n?/gu
/** The end of an output gets this share of the room: it holds a command's error, and any note that was added. */
const TAIL_SHARE = 0.25

const NUMBERED = /^(\d+): /
/** `read` puts at most this many lines before the file's first. */
const MAX_HEADER_LINES = 3
const READ_LESS = "(No more fits the context window now. Read only the parts that you need.)"
/** The lines with which either major's `read`, or an earlier cut, says where the file goes on or ends. */
const FOOTER = /^\n*[([][^\n]*(?:End of file|offset)[^\n]*[)\]]\n?(?:\(No more fits[^\n]*\n?)?/

/** A tool's result, cut to the budget. At least one line is kept, so that the model always gets further. */
export function cutResult(tool: string, text: string, budget: Budget, save: Save): string {
  const cut = (tool === "read" ? cutFileLines(text, budget) : undefined) ?? cutMiddle(text, budget, save)
  return cut.length < text.length ? cut : text
}

/** Keeps the first lines that `read` showed of a file. The rest is still in the file, so nothing is saved. */
function cutFileLines(text: string, { cost, total }: Budget): string | undefined {
  const lines = linesOf(text)
  const start = lines.findIndex((line) => NUMBERED.test(line))
  if (start < 0 || start > MAX_HEADER_LINES) return undefined
  const first = parseInt(lines[start] ?? "")
  let end = start
  while (lines[end]?.startsWith(`${first + end - start}:`)) end++

  const header = lines.slice(0, start).join("")
  // The closing tag and any instructions that OpenCode attached stay.
  const trailer = lines.slice(end).join("")
  const footer = FOOTER.exec(trailer)?.[0] ?? ""
  const fileLength = footer ? /(?:total|of) (\d+)/.exec(footer)?.[1] : first + end - start - 1
  const framed = (shown: string[]) => {
    const last = first + shown.length - 1
    // This is the wording of OpenCode's own notice, which models and the file guard know.
    const notice = `(Showing lines ${first}-${last}${fileLength ? ` of ${fileLength}` : ""}. Use offset=${last + 1} to continue.)`
    const corrected = header.replace(/(?<=, lines \d+-)\d+(?=\n$)/, String(last))
    return `${corrected}${shown.join("")}\n${notice}\n${READ_LESS}\n${trailer.slice(footer.length)}`.trimEnd()
  }
  const body = lines.slice(start, end)
  const count = Math.max(1, countFitting(body, cost, total - cost(framed([]))))
  return count < body.length ? framed(body.slice(0, count)) : text
}

/** Keeps the start and the end of a text, and saves all of it to a file. */
export function cutMiddle(text: string, { cost, total }: Budget, save: Save): string {
  const whole = linesOf(text)
  const lines = whole.flatMap((line) => (line.length > MAX_LINE ? (line.match(PIECE_OF_LONG_LINE) ?? []) : line))
  if (cost(text) <= total || lines.length < 2) return text
  const file = save(lines.map(withLineEnd).join(""))
  const notice = (from: number, to: number) => {
    const wrapped = lines.length > whole.length ? ", with long lines wrapped," : ""
    const rest = file
      ? `The full text${wrapped} is saved in ${file}\nSearch that file with grep, or read it with offset=${from} to continue.`
      : "Ask for a smaller part to see them."
    return `\n[Lines ${from}-${to} of ${lines.length} are left out, because they do not fit the context window. ${rest}]\n\n`
  }
  const room = total - cost(notice(lines.length, lines.length)) - cost("\n")
  const tail = lines.slice(lines.length - countFitting(lines.slice(2).reverse(), cost, room * TAIL_SHARE))
  const beforeTail = lines.slice(0, lines.length - tail.length - 1)
  const head = lines.slice(0, Math.max(1, countFitting(beforeTail, cost, room - cost(tail.join("")))))
  return withLineEnd(head.join("")) + notice(head.length + 1, lines.length - tail.length) + tail.join("")
}

/** How many of the first lines fit in `room`. */
function countFitting(lines: string[], cost: Budget["cost"], room: number): number {
  const firstOver = lines.findIndex((line) => (room -= cost(line)) < 0)
  return firstOver < 0 ? lines.length : firstOver
}

/** Each line keeps its line end. */
function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? []
}

function withLineEnd(text: string): string {
  return text.endsWith("\n") ? text : `${text}\n`
}
