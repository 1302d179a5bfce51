import type { Change, ParseError } from "../protocol"

export interface Problem extends ParseError {
  /** Set where the parser knows only that something is wrong between `line` and this one. */
  endLine?: number
}

export interface Parser {
  /** The text's errors, or the first if the parser stops there. `change` says which dialect the file is in. */
  parse(text: string, change: Change): Problem[] | Promise<Problem[]>
  /**
   * For a parser that is stricter than the language: other spellings of the text, with the same line numbers, that
   * avoid what it may have stumbled on. If one of them parses, the fault was the parser's.
   */
  respell?(text: string, problem: Problem, change: Change): Iterable<string>
  /** Whether a problem is more likely the parser's than the file's, in a file that it has never parsed cleanly. */
  isDoubtful?(problem: Problem, text: string): boolean
  /** Whether a file that does not parse is in a dialect that the parser does not know, such as Python 2. */
  isOtherDialect?(text: string): boolean
}

/** Spaces in place of all but the line breaks, so that every position stays. */
export function blank(text: string): string {
  return text.replace(/[^\n]/g, " ")
}

/** Gives the line and column of offsets into one text. */
export function positionsIn(text: string): (offset: number) => { line: number; column: number } {
  let [line, start] = [1, 0]
  return (offset) => {
    if (offset < start) [line, start] = [1, 0]
    for (let end = text.indexOf("\n", start); end >= 0 && end < offset; end = text.indexOf("\n", start)) {
      line++
      start = end + 1
    }
    return { line, column: offset - start + 1 }
  }
}
