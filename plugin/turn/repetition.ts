type Channel = "text" | "reasoning" | "arguments"

/**
 * How many characters in a row may bring nothing new. Whole lines get more room, since people ask for rows of data, and
 * arguments get the most, since they hold files. Text can hold a file too, in a call that the server did not parse.
 */
const ALLOWANCES: Record<Channel, { runOn: number; lines: number }> = {
  reasoning: { runOn: 3_000, lines: 6_000 },
  text: { runOn: 4_000, lines: 10_000 },
  arguments: { runOn: 12_000, lines: 24_000 },
}
/** More identical lines than a model could count out. */
const MAX_LINES = 1_100
/** An edit quotes a passage twice, and reasoning may redraft it, so the first few copies count as new. */
const FRESH_COPIES = 4
/** About 64,000 characters of new text, which is also the longest cycle that is noticed. */
const MAX_FINGERPRINTS = 8_192

const NEWLINE = 10
const BACKSLASH = 92
const LETTER_N = 110

/**
 * Tells when a stream has stopped saying anything new: one character, a phrase, a paragraph or a few lines in any order.
 * A rolling hash covers the last 32 characters, and one hash in eight is counted. Which ones depends on the text alone,
 * so a passage has the same fingerprints wherever it stands and however it is cut into pieces.
 */
export class RepetitionDetector {
  private readonly allowance: { runOn: number; lines: number }
  private readonly copies = new Map<number, number>()
  private hash = 0
  private previous = NEWLINE
  private lineLength = 0
  private staleCharacters = 0
  private staleLines = 0
  private degenerate = false

  constructor(channel: Channel) {
    this.allowance = ALLOWANCES[channel]
  }

  /** Takes the next piece, for arguments as raw JSON. Once true, it stays true. */
  push(piece: string): boolean {
    for (let index = 0; index < piece.length && !this.degenerate; index++) {
      const code = piece.charCodeAt(index)
      this.countLine(code)
      this.hash = ((this.hash << 1) + scatter(code)) | 0
      if (this.hash >>> 29 === 0 && this.isFresh(this.hash)) this.staleCharacters = this.staleLines = 0
      else if (++this.staleCharacters > this.allowance.runOn) this.degenerate = !this.mayBeData()
    }
    return this.degenerate
  }

  /** Counts lines that hold something, whether they end in a line break or in its JSON escape. */
  private countLine(code: number): void {
    const escaped = code === LETTER_N && this.previous === BACKSLASH
    if (code === NEWLINE || escaped) {
      if (this.lineLength > Number(escaped)) this.staleLines++
      this.lineLength = 0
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
    return this.staleLines > 0 && this.staleLines <= MAX_LINES && this.staleCharacters <= this.allowance.lines
  }
}

/** Spreads a character over all 32 bits. The shift keeps "10" and "02" from adding up to the same hash. */
function scatter(code: number): number {
  const product = Math.imul(code, 0x9e3779b1)
  return product ^ (product >>> 15)
}
