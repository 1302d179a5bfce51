const BACKSLASH = 92
const CONTROLS = new Map(Object.entries({ b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" }))
/** These are no escapes in JSON, but are in Python and JavaScript, which a string in other quotes may be written in. */
const FOREIGN_ESCAPES = "xUNav01234567\n"

/**
 * Decodes the text between a pair of quotes, or gives `undefined` if it could mean two different texts.
 *
 * An escape that JSON lacks (`\d`) was meant literally. Then JSON's own escapes may have been meant literally too:
 * `\sigma \times` may or may not hold a tab. The same goes for `\n` in a string that also has raw line breaks.
 * In a regular expression `\\` and `\/` are taken as JSON's, since a wrong guess there changes no file.
 */
export function unescape(body: string, quote: string, isPattern: boolean): string | undefined {
  const hasRawBreak = body.includes("\n")
  let [text, copied, hasLiteral, hasDecoded] = ["", 0, false, false]
  for (let at = body.indexOf("\\"); at >= 0; at = body.indexOf("\\", at + 2)) {
    const code = body.charAt(at + 1)
    if (code === '"' || code === quote || code === "\\" || code === "/") {
      hasDecoded ||= !isPattern && (code === "\\" || code === "/")
      text += body.slice(copied, at)
      copied = at + 1
      continue
    }
    const hex = code === "u" ? /^[0-9a-f]{4}/i.exec(body.slice(at + 2, at + 6))?.[0] : undefined
    const control = hex ? String.fromCharCode(parseInt(hex, 16)) : CONTROLS.get(code)
    if (control === undefined ? isUnclear(code, quote) : code === "n" && hasRawBreak) return undefined
    if (control === undefined) {
      hasLiteral = true
    } else {
      hasDecoded = true
      text += body.slice(copied, at) + control
      copied = at + (hex ? 6 : 2)
    }
  }
  return hasLiteral && hasDecoded ? undefined : text + body.slice(copied)
}

/** `\'` may be source code or an apostrophe escaped for nothing, and `\로` may be what is left of `\ub85c`. */
function isUnclear(code: string, quote: string): boolean {
  return code === "'" || code > "~" || (quote !== '"' && FOREIGN_ESCAPES.includes(code))
}

export function isEscaped(text: string, position: number): boolean {
  let start = position
  while (text.charCodeAt(start - 1) === BACKSLASH) start--
  return (position - start) % 2 === 1
}
