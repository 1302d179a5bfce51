// Rough recognition of strings and comments, across languages. Every pattern here must take linear time on any text.

const STRING_OR_ESCAPE = /\\.|"[^"\\]*(?:\\.[^"\\]*)*"|(?<!\w)'[^'\\]*(?:\\.[^'\\]*)*'|`[^`\\]*(?:\\.[^`\\]*)*`/g
const ONE_LINE_STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'(?!\w)/.source
const END_OF_TEXT = "(?![^])"
const QUOTED_IN_CODE = new RegExp(
  [
    // An escape is matched so that it is skipped, and `\"` opens no string.
    /\\./.source,
    /(?:\/\/|# ).*/.source,
    `/\\*[^]*?(?:\\*/|${END_OF_TEXT})`,
    // A here-document, and the raw strings of Rust and C++.
    `(?<![\\w)])<<[<~-]?["']?([A-Z]\\w{0,40})\\b[^]*?(?:\\n[ \\t]*\\1\\b|${END_OF_TEXT})`,
    `\\b(?:r#"|R"\\()[^]*?(?:"#|\\)"|${END_OF_TEXT})`,
    /"""[^]*?"""|'''[^]*?'''|`[^`]*`/.source,
    ONE_LINE_STRING,
    // A regular expression.
    /(?<=[(=] ?)\/[^/\n]{1,200}\//.source,
  ].join("|"),
  "g",
)
const QUOTED_IN_PROSE = new RegExp(`\\\\.|^ *(\`\`\`|~~~)[^]*?^ *\\1|\`[^\`\\n]+\`|${ONE_LINE_STRING}`, "gm")

export type Range = [start: number, end: number]

/** The text with its string literals emptied, so that only code and comments are left. */
export function withoutStrings(text: string): string {
  return text.replace(STRING_OR_ESCAPE, (found) => (found.startsWith("\\") ? found : '""'))
}

/** The strings and comments of code, or the quotations and code blocks of prose, in order. */
export function quotedRanges(text: string, isCode: boolean): Range[] {
  const found = [...text.matchAll(isCode ? QUOTED_IN_CODE : QUOTED_IN_PROSE)]
  return found.flatMap(({ 0: quoted, index }): Range[] => (quoted[0] === "\\" ? [] : [[index, index + quoted.length]]))
}

/** Whether the span lies inside one of the ranges, after its opening mark. */
export function isInside(ranges: Range[], [start, end]: Range): boolean {
  let [low, high] = [0, ranges.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if ((ranges[middle]?.[0] ?? 0) < start) low = middle + 1
    else high = middle
  }
  return (ranges[low - 1]?.[1] ?? -1) >= end
}
