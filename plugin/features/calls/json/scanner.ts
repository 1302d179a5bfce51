import { isEscaped, unescape } from "./escapes"
import { isNull, JSON_NUMBER, Literal, MAX_DEPTH, same, Unreadable, type Members, type Tree } from "./tree"
import { isCommandKey, mayHoldFileText } from "../vocabulary"

/** Opening and closing quotes, longest first. The `raw` ones are Gemma's, and have no escapes between them. */
const QUOTES = [
  { open: '<|"|>', close: '<|"|>', raw: true },
  { open: "<escape>", close: "<escape>", raw: true },
  { open: '"""', close: '"""', raw: false },
  { open: "'''", close: "'''", raw: false },
  { open: '"', close: '"', raw: false },
  { open: "'", close: "'", raw: false },
  { open: "“", close: "”", raw: false },
]
const WORDS = new Map<string, boolean | null>([
  ...["true", "True"].map((word) => [word, true] as const),
  ...["false", "False"].map((word) => [word, false] as const),
  ...["null", "None", "undefined"].map((word) => [word, null] as const),
])

// Outside a string, `\n` was meant as white space. `//` starts a comment only where no path could.
const GAP = /\s+|\\[nrt]|\/\/ [^\n]*|\/\* [^]*?(?:\*\/|$)/y
const BARE_KEY = /[\p{L}_$][\p{L}\p{N}_$-]*/uy
const WORD = /[\w.+-]+(?=\s*(?:[,{}\])]|\\[nrt]|\/[/*] |$)|\s+["'])/y
const UNQUOTED_TEXT = /([^\s"'`,{}[\]<\\:][^"'`,{}[\]<\\\n]*)("?)(?=\s*(?:\}|,\s*["']|$)|,\w+:)/y
const NEXT_KEY = /["'][\w-]{1,64}(?:["']\s*(?::|$)|$)|["']$/y

/**
 * Reads JSON as models write it, without loss, or throws `Unreadable`.
 * It never adds a missing quote or bracket: text that stops early throws with the reason `open`.
 */
export class Scanner {
  /** The members of the outermost object that were read whole. */
  outermost: Members | undefined
  private depth = 0
  private key: string | undefined

  constructor(
    readonly text: string,
    public at = 0,
  ) {}

  get rest(): string {
    return this.text.slice(this.at)
  }

  /** Moves past white space and gives the next character, or "" at the end. */
  peek(): string {
    const next = this.text.charAt(this.at)
    if (next > " " && next <= "~" && next !== "\\" && next !== "/") return next
    while (this.take(GAP));
    return this.text.charAt(this.at)
  }

  /** Moves past a sticky pattern, if it matches here. */
  take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at
    const match = pattern.exec(this.text)
    if (match) this.at = pattern.lastIndex
    return match
  }

  sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.at
    return pattern.test(this.text)
  }

  value(): Tree {
    const next = this.peek()
    if (next !== "{" && next !== "[") return this.string() ?? this.word() ?? this.fail()
    this.at++
    return next === "{" ? this.members("}") : this.items()
  }

  /** The members after an opening bracket. Closed by `)`, they are the keyword arguments of a Python call. */
  members(close: "}" | ")"): Members {
    const members: Members = new Map()
    this.outermost ??= members
    const holder = this.key
    this.each(close, (separated) => {
      if (!separated && !this.sees(NEXT_KEY)) this.fail()
      const key = this.string() ?? this.take(BARE_KEY)?.[0] ?? this.fail()
      if (this.skipsRepeat(members.get(key))) return
      if (this.peek() !== ":" && this.peek() !== "=") this.fail()
      this.at++
      this.key = key
      const member = (close === "}" ? this.unquoted(key) : undefined) ?? this.value()
      const known = members.get(key)
      if (known === undefined || isNull(known)) members.set(key, member)
      else if (!isNull(member) && !same(known, member)) throw new Unreadable("repeated-key", key)
    })
    this.key = holder
    return members
  }

  private items(): Tree[] {
    const items: Tree[] = []
    this.each("]", (separated) => {
      if (!separated && !(items.at(-1) instanceof Map && this.peek() === "{")) this.fail()
      items.push(this.value())
    })
    return items
  }

  /** Extra commas, and closing brackets of the wrong kind, hold no data and are passed over. */
  private each(close: string, read: (separated: boolean) => void): void {
    if (++this.depth > MAX_DEPTH) throw new Unreadable("depth")
    let separated = true
    for (let next = this.peek(); next !== close; next = this.peek()) {
      if (next === "") this.fail()
      if (next === "," || next === "]" || next === "}") {
        separated ||= next === ","
        this.at++
      } else {
        read(separated)
        separated = false
      }
    }
    this.at++
    this.depth--
  }

  private string(): string | undefined {
    const quote = QUOTES.find(({ open }) => this.text.startsWith(open, this.at))
    if (!quote) return undefined
    const start = this.at + quote.open.length
    let end = this.text.indexOf(quote.close, start)
    while (end >= 0 && !quote.raw && isEscaped(this.text, end)) end = this.text.indexOf(quote.close, end + 1)
    if (end < 0) throw new Unreadable("open", this.key)
    this.at = end + quote.close.length
    const body = this.text.slice(start, end)
    const text = quote.raw ? body : unescape(body, quote.close.charAt(0), this.key === "pattern")
    if (text === undefined) throw new Unreadable("escapes", this.key)
    return text
  }

  private word(): Literal | undefined {
    const start = this.at
    const word = this.take(WORD)?.[0] ?? ""
    const value = JSON_NUMBER.test(word) ? Number(word) : WORDS.get(word)
    if (value !== undefined) return new Literal(value, word)
    this.at = start
    return undefined
  }

  /** Reads a value with no quotes, as in `"pattern": *.txt`. File text is excluded, since its ends would be a guess. */
  private unquoted(key: string): Tree | undefined {
    if ('"{[“'.includes(this.peek())) return undefined
    const literal = this.word()
    if (literal || mayHoldFileText(key)) return literal
    const start = this.at
    const text = this.take(UNQUOTED_TEXT)?.[1]?.trimEnd()
    // In a command, `,a:` may be more of the command.
    const mayGoOn = isCommandKey(key) && this.sees(/,\w/y)
    if (text !== "..." && !mayGoOn) return text
    this.at = start
    return undefined
  }

  /** Skips a broken repeat of a member that was already read, as in `"filePath": "a", "filePath"a"`. */
  private skipsRepeat(known: Tree | undefined): boolean {
    if (typeof known !== "string" || this.text.charAt(this.at) === ":") return false
    const echo = [JSON.stringify(known), JSON.stringify(known).slice(1)].find((each) =>
      this.text.startsWith(each, this.at),
    )
    this.at += echo?.length ?? 0
    return echo !== undefined
  }

  private fail(): never {
    // Text that ends in the middle of a word or of a quote token was cut off too.
    const isAtEnd = this.text.length - this.at < 32 && /^(?:[\w.+\\/-]*|<\|?"?\|?|<[a-z]*)$/.test(this.rest)
    throw new Unreadable(isAtEnd ? "open" : "syntax", this.key)
  }
}
