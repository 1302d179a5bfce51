const FENCE = /^ {0,8}(`{3,}|~{3,})/
const OPEN_QUOTE = /[`"'“„«「『]$|<(?:pre>|code>|!--)\s*$/
const HEAD_LENGTH = 24
const TAIL_LENGTH = 600

/** Follows a text as it grows, to say where in its Markdown it has got to. */
export class MarkdownPosition {
  isBlank = true
  private fence: string | undefined
  private lineHead = ""
  private backticks = 0
  private recent = ""
  private isAfterGap = false
  private isIndentedBlock = false
  private unread: string[] = []

  /** The text is only stored here, since the getters below are never called for most replies. */
  add(text: string): void {
    this.isBlank &&= text.trim() === ""
    this.unread.push(text)
  }

  /** Inside a fence, inline code or a block quote, or right after a quotation mark or HTML that quotes. */
  get isQuoting(): boolean {
    this.catchUp()
    const isInline = this.backticks % 2 === 1 || OPEN_QUOTE.test(this.recent.slice(-HEAD_LENGTH))
    return (
      this.fence !== undefined || this.isIndentedCode || isInline || /^\s*(?:>|```|~~~|\d+[:|] )/.test(this.lineHead)
    )
  }

  get isMidSentence(): boolean {
    return !/(?:^|[\n.!?:>。！？：])[ \t]*$/.test(this.tail.slice(-HEAD_LENGTH))
  }

  /** A word that ends the text, and is all of its line or sentence. */
  get loneWord(): string | undefined {
    return /(?:^|[\n>]|[.!:] ?)([A-Za-z_][\w-]*)\n?$/.exec(this.tail)?.[1]
  }

  private get tail(): string {
    this.catchUp()
    return this.recent
  }

  private get isIndentedCode(): boolean {
    return !this.isBlank && (this.isAfterGap || this.isIndentedBlock) && /^(?: {4}|\t)/.test(this.lineHead)
  }

  private catchUp(): void {
    if (this.unread.length === 0) return
    const text = this.unread.join("")
    this.unread = []
    this.recent = (this.recent + text).slice(-TAIL_LENGTH)
    text.split("\n").forEach((line, index) => {
      if (index > 0) this.endLine()
      this.lineHead += line.slice(0, HEAD_LENGTH - this.lineHead.length)
      this.backticks += line.split("`").length - 1
    })
  }

  private endLine(): void {
    const marks = FENCE.exec(this.lineHead)?.[1]
    if (marks && this.fence === undefined) {
      // Backticks that close on their own line are inline code.
      if (this.backticks <= marks.length) this.fence = marks
    } else if (marks?.startsWith(this.fence ?? "") && this.lineHead.trim() === marks) {
      this.fence = undefined
    }
    this.isIndentedBlock = this.isIndentedCode
    this.isAfterGap = this.lineHead.trim() === ""
    this.lineHead = ""
    this.backticks = 0
  }
}
