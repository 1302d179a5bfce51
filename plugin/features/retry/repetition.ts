type Channel = "text" | "reasoning" | "arguments"

/**
 * How many characters in a row may bring nothing new. Whole lines get more room, since people ask for rows of data, and
 * arguments get the most, since they hold files. Text can hold a file too, in a call that the server did not parse.
 */
const ALLOWANCES: Record<Channel, { runOn: number; lines: number }> = {
  reasoning: { runOn: 3_000, lines: 6_000 },
  text: { runOn: 4_000, lines: 10_000 },
  arguments: { runOn: 8_000, lines: 24_000 },
}
/** More identical lines than a model could count out. */
const MAX_LINES = 1_100
/** Rows of data are mostly digits and signs. Unless the user names a count, this many stale letters are too many. */
const MAX_LETTERS = 6_000
const NAMES_A_COUNT = /\d{3}|\d[,. ]000|hundred|thousand|[百千万]/i
/** The number of a list's item, or of a step, stands within this many characters of its line's start. */
const NUMBER_COLUMNS = 12
/** An edit quotes a passage twice, and reasoning may redraft it, so the first few copies count as new. */
const FRESH_COPIES = 4
/** About 64,000 characters of new text, which is also the longest cycle that is noticed. */
const MAX_FINGERPRINTS = 8_192

const NEWLINE = 10
const BACKSLASH = 92
const LETTER_N = 110
const SPACE = 32
const NUMBER_ENDS = Array.from(".:)", (sign) => sign.charCodeAt(0))

/**
 * Tells when a stream has stopped saying anything new: one character, a phrase, a paragraph or a few lines in any order.
 * A rolling hash covers the last 32 characters, and one hash in eight is counted. Which ones depends on the text alone,
 * so a passage has the same fingerprints wherever it stands and however it is cut into pieces.
 */
export class RepetitionDetector {
  private readonly allowance: { runOn: number; lines: number }
  private readonly maxLetters: number
  private readonly numberColumns: number
  private readonly copies = new Map<number, number>()
  private hash = 0
  private previous = NEWLINE
  private lineLength = 0
  private staleCharacters = 0
  private staleLines = 0
  private staleLetters = 0
  private hashBeforeNumber: number | undefined
  private degenerate = false

  /** `prompt` is the user's message. */
  constructor(channel: Channel, prompt: string) {
    this.allowance = ALLOWANCES[channel]
    this.maxLetters = NAMES_A_COUNT.test(prompt) ? Infinity : MAX_LETTERS
    this.numberColumns = channel === "arguments" || this.maxLetters === Infinity ? 0 : NUMBER_COLUMNS
  }

  /** Takes the next piece, for arguments as raw JSON. Once true, it stays true. */
  push(piece: string): boolean {
    for (let index = 0; index < piece.length && !this.degenerate; index++) {
      const code = piece.charCodeAt(index)
      const isInNumber = this.lineLength < this.numberColumns && this.skipsNumber(code)
      this.countLine(code)
      this.hash = ((this.hash << 1) + scatter(code)) | 0
      if ((code | 32) >= 97 && (code | 32) <= 122) this.staleLetters++
      if (this.hash >>> 29 === 0 && !isInNumber && this.isFresh(this.hash)) {
        this.staleCharacters = this.staleLines = this.staleLetters = 0
      } else if (++this.staleCharacters > this.allowance.runOn) this.degenerate = !this.mayBeData()
    }
    return this.degenerate
  }

  /** Takes the number of "12. " or "Step 12: " back out of the hash, since counting on says nothing new. */
  private skipsNumber(code: number): boolean {
    if (code >= 48 && code <= 57) this.hashBeforeNumber ??= this.hash
    else if (this.hashBeforeNumber === undefined) return false
    else if (!NUMBER_ENDS.includes(code)) {
      if (code === SPACE && NUMBER_ENDS.includes(this.previous)) this.hash = this.hashBeforeNumber
      this.hashBeforeNumber = undefined
    }
    return this.hashBeforeNumber !== undefined
  }

  /** Counts lines that hold something, whether they end in a line break or in its JSON escape. */
  private countLine(code: number): void {
    const escaped = code === LETTER_N && this.previous === BACKSLASH
    if (code === NEWLINE || escaped) {
      if (this.lineLength > Number(escaped)) this.staleLines++
      this.lineLength = 0
      this.hashBeforeNumber = undefined
    } else this.lineLength++
    this.previous = code
  }

  private isFresh(fingerprint: number): boolean {
    const copies = this.copies.get(fingerprint) ?? 0
    if (copies >= FRESH_COPIES) return false
    if (this.copies.size >= MAX_FINGERPRINTS) this.copies.clear()
    this.copies.set(fingerprint, copies + 1)
    return true
  }

  private mayBeData(): boolean {
    const isWithin = this.staleCharacters <= this.allowance.lines && this.staleLetters <= this.maxLetters
    return isWithin && this.staleLines > 0 && this.staleLines <= MAX_LINES
  }
}

/** Spreads a character over all 32 bits. The shift keeps "10" and "02" from adding up to the same hash. */
function scatter(code: number): number {
  const product = Math.imul(code, 0x9e3779b1)
  return product ^ (product >>> 15)
}
