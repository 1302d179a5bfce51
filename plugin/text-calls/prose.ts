const FENCE = /^ {0,8}(`{3,}|~{3,})/
const HEAD_LENGTH = 24
const TAIL_LENGTH = 300

// `\b` knows only ASCII words, so a phrase that starts with another letter may start anywhere.
const anyOf = (...phrases: string[]) => new RegExp(`(?:\\b|(?![ -~]))(?:${phrases.join("|")})`, "i")

/** The last sentence announces an example or warns against running what follows, whatever else it says. */
const SHOWS = anyOf(
  "for (?:example|instance)|e\\.g\\b|show you|demonstrat|illustrat|hypothetical",
  "(?:give|provide|here(?: is|'s))(?: you)? (?:an|one|a) (?:\\w+ )?(?:example|sample)",
  "(?:looks?|written|is) like(?: this| so)?\\W*$",
  "(?:do not|don't|never|won't|will not|not to|not going to) (?:run|execute|call) (?:it|this|that|the following)",
  "例如|比如|[举舉]个?例|[给給]你看|(?:不要|不[会會]|[请請]?勿)(?:运行|運行|[执執]行|调用|調用)",
  "例えば|たとえば|예를 들|например|na przykład|por e[jx]emplo|par exemple|zum beispiel|(?:ad|per) esempio",
)
/** It reports what something else says, unless it also says what the model is about to do. */
const QUOTES = anyOf(
  "(?:examples?|samples?|usage|format|syntax|templates?|snippet|would|you (?:can|could)|such as|like (?:this|so))\\b",
  "(?:contains?|contents?|says|said|reads|shows|wrote|printed|emitted|returned|output|quot\\w+|verbatim|follow(?:s|ing))\\b",
  "示例|[范範]例|例子|你可以|像[这這][样樣]|原文|(?:格式|用法|模板|[内內]容|包含|[输輸]出|返回)(?:是|[为為]|如下)",
  "(?:^|の)例[:：]|예시|пример|przykład|e[jx]emplo|exemple|beispiel|esempio",
)
const INTENDS = anyOf(
  "let me|let's|I(?:'ll| will| need to| should| am going to|'m going to)\\b",
  "^(?:now|next|\\w+ing)\\b",
  "[让讓]我|我(?:们|們)?(?:[来來将將先要会會]|需要)|[现現]在|正在|接下[来來]",
)
const POINTS_AHEAD = /(?:[^.!?。！？]|(?:follows|below|like this|example)\.|如下。)$/i

/** What the text so far says about whatever comes next: is that being done, or only shown? */
export class Prose {
  isBlank = true
  private fence: string | undefined
  private lineHead = ""
  private backticks = 0
  private tail = ""
  private unread: string[] = []

  /** Cheap, since most replies never ask a question of it. */
  add(text: string): void {
    this.isBlank &&= text.trim() === ""
    this.unread.push(text)
  }

  /** Inside a fence, inline code or a block quote, or right after a quotation mark. */
  get isQuoting(): boolean {
    this.catchUp()
    const isIndentedCode = !this.isBlank && /\n\n(?: {4,}|\t+)$/.test(this.tail)
    const isInline = this.backticks % 2 === 1 || /[`"'“„«「『]$/.test(this.tail)
    return this.fence !== undefined || isIndentedCode || isInline || /^\s*(?:>|```|~~~|\d+[:|] )/.test(this.lineHead)
  }

  get announcesExample(): boolean {
    this.catchUp()
    const sentence =
      this.tail
        .trimEnd()
        .split(/(?<!e\.g)[.!?]\s+|[。！？](?=.)|\n/)
        .at(-1) ?? ""
    return SHOWS.test(sentence) || (POINTS_AHEAD.test(sentence) && QUOTES.test(sentence) && !INTENDS.test(sentence))
  }

  private catchUp(): void {
    const text = this.unread.join("")
    this.unread = []
    this.tail = (this.tail + text).slice(-TAIL_LENGTH)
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
    this.lineHead = ""
    this.backticks = 0
  }
}
