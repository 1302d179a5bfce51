/**
 * Roughly the pieces that tokenizers split text into: a short word with the space before it, one or two signs, a run
 * of spaces, and any other character alone. Digits and CJK characters are therefore a token each.
 */
const PIECE = /[A-Z]?[a-z]{1,8}|[A-Z]{1,3}|[!-/:-@[-`{-~]{1,2}| {2,}| (?=\d)|[^ ]/g

/** OpenCode's own rule of thumb, but counted in bytes, so that it is closer for scripts other than Latin. */
export function tokensIn(bytes: number): number {
  return Math.ceil(bytes / 4)
}

/** What a text adds to a request by that rule. It is not rounded, so that a text costs the sum of its lines. */
export function likelyTokens(text: string): number {
  return (Buffer.byteLength(JSON.stringify(text)) - 2) / 4
}

/** A higher estimate. Numbered lines, logs and data take up to twice the tokens that the rule of thumb gives. */
export function cautiousTokens(text: string): number {
  return Math.max(likelyTokens(text), text.match(PIECE)?.length ?? 0)
}
