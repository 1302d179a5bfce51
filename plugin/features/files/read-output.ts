// What OpenCode's read tool adds to a file's text, on either major.
const NUMBER = /^(\d{1,8}):(?: |$)/
const HEADER =
  /^(?:<path>.*<\/path>\n(?:<type>file<\/type>\n)?<content>|<content>(?=\n1:)|Read file .*, lines \d+-\d+)\n/
const FOOTER = /\n{1,2}\(End of file - total \d+ lines\)(?:\n<\/content>)?\n?$/
const PARTIAL = [
  /^\((?:Output capped at \d+ KB\. )?Showing lines \d+-\d+(?: of \d+)?\. Use offset=\d+ to continue\.\)$/m,
  /^\[Output truncated\. Continue reading with offset: \d+\]$/m,
  /\.\.\. \(line truncated to \d+ chars\)$/m,
]

export interface Numbered {
  text: string
  /** The number that each line had, if any. */
  numbers: (number | undefined)[]
}

/** Takes read's prefix off each line that has one. */
export function stripNumbers(text: string): Numbered {
  const lines = text.split("\n")
  const numbers = lines.map((line) => NUMBER.exec(line)?.[1]).map((digits) => (digits ? Number(digits) : undefined))
  return { text: lines.map((line) => line.replace(NUMBER, "")).join("\n"), numbers }
}

export function hasNumberedLine(text: string): boolean {
  return /^\d+:(?: |$)/m.test(text)
}

/** The first line's number, if the numbers count up by one. That line may lack its prefix, as a copy can start after it. */
export function firstNumber({ text, numbers }: Numbered): number | undefined {
  const counted = text.endsWith("\n") && numbers.at(-1) === undefined ? numbers.slice(0, -1) : numbers
  const last = counted.at(-1)
  if (last === undefined) return undefined
  const first = last - counted.length + 1
  return counted.every((number, index) => number === first + index || (!index && !number)) ? first : undefined
}

/** The text without read's header and footer. They stay if `file` itself contains them. */
export function stripFrame(text: string, file: string): string {
  const body =
    HEADER.test(text) && !HEADER.test(file) ? text.replace(HEADER, "").replace(/(?<!\)\n)<\/content>\n?$/, "") : text
  return FOOTER.test(body) && !file.includes("(End of file - total ") ? body.replace(FOOTER, "\n") : body
}

/** Finds read's notice that it showed only part of a file or line, unless `file` itself contains such a notice. */
export function partialReadNotice(text: string, file: string): string | undefined {
  return PARTIAL.map((notice) => notice.exec(text)?.[0]).find((found) => found && !file.includes(found.slice(0, 14)))
}

/** Whether read's output says that it shows only a part of the file, or of one of its lines. */
export function isPartialRead(output: string): boolean {
  return PARTIAL.some((notice) => notice.test(output))
}
