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
/** A model cannot count out more identical lines than this. */
const MAX_LINES = 1_100
/** Rows of data are mostly digits and signs, so repeated words get less room than the above. */
const MAX_LETTERS = 6_000
/** Even if the user has named no count, a file may hold this many equal records, of this size together. */
const RECORDS_IN_A_FILE = { copies: 300, characters: 32_000 }
/** The copies of a passage are counted over stretches of this many characters. */
const STRETCH = 1_000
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
  private readonly allowedCopies: number
  private readonly holdsFiles: boolean
  private readonly numberColumns: number
  private readonly copies = new Map<number, number>()
  private hash = 0
  private previous = NEWLINE
  private lineLength = 0
  private repeatedCharacters = 0
  private repeatedLines = 0
  private repeatedLetters = 0
  /** How often the rarest fingerprint of the current stretch has been seen. */
  private fewestCopies = Infinity
  private hashBeforeNumber: number | undefined
  private isEndless = false

  /** `wanted` is how many copies of something the user may have asked for. */
  constructor(channel: Channel, wanted: number) {
    this.allowance = ALLOWANCES[channel]
    // Models miscount, so they get twice what was asked for.
    this.allowedCopies = channel === "reasoning" ? 0 : 2 * wanted
    this.holdsFiles = channel === "arguments"
    this.numberColumns = channel === "arguments" ? 0 : NUMBER_COLUMNS
  }

  /** Takes the next piece of the stream, and says whether the stream is endless. Arguments come as raw JSON. */
  push(piece: string): boolean {
    for (let index = 0; index < piece.length && !this.isEndless; index++) {
      const code = piece.charCodeAt(index)
      const isInNumber = this.lineLength < this.numberColumns && this.skipsNumber(code)
      this.countLine(code)
      this.hash = ((this.hash << 1) + scatter(code)) | 0
      if ((code | 32) >= 97 && (code | 32) <= 122) this.repeatedLetters++
      if (this.hash >>> 29 === 0 && !isInNumber && this.isFresh(this.hash)) {
        this.repeatedCharacters = this.repeatedLines = this.repeatedLetters = 0
        this.fewestCopies = Infinity
      } else if (++this.repeatedCharacters % STRETCH === 0) {
        this.isEndless = this.repeatedCharacters >= this.allowance.runOn && !this.mayBeData()
        this.fewestCopies = Infinity
      }
    }
    return this.isEndless
  }

  /** Leaves the number of "12. " or "Step 12: " out of the hash, so that numbered copies of a line count as repeats. */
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
      if (this.lineLength > Number(escaped)) this.repeatedLines++
      this.lineLength = 0
      this.hashBeforeNumber = undefined
    } else this.lineLength++
    this.previous = code
  }

  private isFresh(fingerprint: number): boolean {
    const copies = (this.copies.get(fingerprint) ?? 0) + 1
    if (copies === 1 && this.copies.size >= MAX_FINGERPRINTS) this.copies.clear()
    this.copies.set(fingerprint, copies)
    this.fewestCopies = Math.min(this.fewestCopies, copies)
    return copies <= FRESH_COPIES
  }

  private mayBeData(): boolean {
    // A passage with no fingerprint is only a few characters long.
    const copies = Math.min(this.fewestCopies, this.repeatedCharacters / 4)
    const mayBeRecords = copies <= RECORDS_IN_A_FILE.copies && this.repeatedCharacters < RECORDS_IN_A_FILE.characters
    if (copies <= this.allowedCopies || (this.holdsFiles && mayBeRecords)) return true
    const isWithin = this.repeatedCharacters <= this.allowance.lines && this.repeatedLetters <= MAX_LETTERS
    return isWithin && this.repeatedLines > 0 && this.repeatedLines <= MAX_LINES
  }
}

/** Spreads a character over all 32 bits. The shift keeps "10" and "02" from adding up to the same hash. */
function scatter(code: number): number {
  const product = Math.imul(code, 0x9e3779b1)
  return product ^ (product >>> 15)
}

/** The largest count of things that the user's message names, as in "96 seats". */
export function countIn(prompt: string): number {
  if (/hundred|thousand|[百千万]/i.test(prompt)) return Infinity
  const counts = prompt.matchAll(/(?<![\w.,:#])(\d{1,3}(?:,\d{3})+|\d{1,6})(?= ?\p{L})/gu)
  return Array.from(counts, ([count]) => Number(count.replaceAll(",", ""))).reduce((a, b) => Math.max(a, b), 0)
}
