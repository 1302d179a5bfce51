const BACKSLASH = 92
const ESCAPE = /\\(u[0-9a-fA-F]{4}|[^])/g
const CONTROLS = new Map(Object.entries({ b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" }))
/** No JSON escapes, but real ones in the Python and JavaScript that other quotes suggest. */
const FOREIGN_ESCAPES = "xUNav01234567\n"

/**
 * The text between a pair of quotes, or `undefined` if it has two readings.
 *
 * An escape that JSON lacks (`\d`) was meant literally. But then so, perhaps, were the ones that it has:
 * `\sigma \times` may or may not hold a tab. The same goes for `\n` in a string that also has raw line breaks.
 * In a regular expression `\\` and `\/` are taken as JSON's, since a wrong guess there changes no file.
 */
export function unescape(body: string, quote: string, isPattern: boolean): string | undefined {
  if (!body.includes("\\")) return body
  const hasRawBreak = body.includes("\n")
  const quick = hasRawBreak && body.includes("\\n") ? undefined : asJson(body)
  if (quick !== undefined) return quick

  let [literal, decoded, unclear] = [false, false, false]
  const text = body.replace(ESCAPE, (whole, code: string) => {
    if (code === '"' || code === quote) return code
    if (code === "\\" || code === "/") {
      decoded ||= !isPattern
      return code
    }
    const control = code.length > 1 ? String.fromCharCode(parseInt(code.slice(1), 16)) : CONTROLS.get(code)
    if (control !== undefined) {
      decoded = true
      unclear ||= code === "n" && hasRawBreak
      return control
    }
    literal = true
    // `\'` is as often an apostrophe escaped for nothing as it is source code.
    // A backslash before `로` is as often what is left of `\ub85c`.
    unclear ||= code === "'" || code > "~" || (quote !== '"' && FOREIGN_ESCAPES.includes(code))
    return whole
  })
  return unclear || (literal && decoded) ? undefined : text
}

export function isEscaped(text: string, position: number): boolean {
  let start = position
  while (text.charCodeAt(start - 1) === BACKSLASH) start--
  return (position - start) % 2 === 1
}

/** The quick way, for a string whose escapes are all JSON's. */
function asJson(body: string): string | undefined {
  if (/\\[\n\r\t]/.test(body)) return undefined
  try {
    return JSON.parse(`"${body.replaceAll("\n", "\\n").replaceAll("\r", "\\r").replaceAll("\t", "\\t")}"`) as string
  } catch {
    return undefined
  }
}
