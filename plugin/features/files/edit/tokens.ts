// Scripts that are written without spaces give a token for each character.
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}"
const TOKEN = new RegExp(
  `\\w+(?![\\w\\x80-\\u{10ffff}])|\\s+|\\.{3}|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}_])+|[^]`,
  "gu",
)
const LOOK_ALIKES: [RegExp, string][] = [
  [/^\s/, " "],
  [/^[‘’‚‛′]/, "'"],
  [/^[“”„‟″]/, '"'],
  [/^[‐‑‒–—―−]/, "-"],
]

/** Words, runs of white space, and single marks. Joined, they give the text again. */
export function tokensOf(text: string): string[] {
  return text.match(TOKEN) ?? []
}

/** The one spelling of all tokens that look like this one. */
export function fold(token: string): string {
  if (/^[!-~]+$/.test(token)) return token
  const plain = LOOK_ALIKES.find(([pattern]) => pattern.test(token))?.[1]
  // The compatibility forms that are only typography: the ellipsis, and full-width punctuation.
  return plain ?? token.normalize(/^[…！（），：；？]/.test(token) ? "NFKC" : "NFC")
}

/** Whether every text that looks like this token spells it the same, so that it can be searched for. */
export function hasOneSpelling(token: string): boolean {
  return !/^(?:[ '"!(),:;?-]|\.{3})$/.test(fold(token)) && token.normalize("NFD") === token.normalize("NFC")
}
