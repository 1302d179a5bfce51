/** What each escape stands for. */
const MEANINGS: Record<string, string> = { n: "\n", t: "\t", r: "\r", '"': '"', "'": "'", "`": "`", $: "$", "\\": "\\" }
const JSON_ESCAPES = new Set('ntru"\\')
const CONTROLS = new Set("ntr")
const ESCAPE = /\\(?:u[\da-fA-F]{4}|[^])/g
const STRING_OR_ESCAPE = /\\.|"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`/g
/** Roughly, in most languages. */
export const COMMENT_OR_STRING = /(?:\/\/|# ).*|"""[^]*?"""|'{3}[^]*?'{3}|"(?:\\.|[^"\\\n])*"|'.'|`[^`]*`/g
const REGEX_OR_PATH = /(?<=[(=,:~] ?)\/(?:\\.|[^/\\])+\/|\b[A-Za-z]:\\(?!n(?:\s|\\t))\S*|\\\\/g
/** Commands that take `\n` without quotes. */
export const TAKES_ESCAPES = /\b(?:printf|echo|sed|tr) /

interface Survey {
  /** The letters of the escapes in a text. */
  escaped: Set<string>
  /** The letters of those that it cannot have had applied, since it also holds their character as it is. */
  bare: Set<string>
}

function survey(text: string): Survey {
  const escaped = new Set<string>()
  const bare = new Set<string>()
  const rest = text.replace(ESCAPE, (escape) => {
    const letter = escape.charAt(1)
    if (letter in MEANINGS || escape.length > 2) escaped.add(letter)
    else bare.add("\\")
    return ""
  })
  for (const [letter, character] of Object.entries(MEANINGS)) if (rest.includes(character)) bare.add(letter)
  return { escaped, bare }
}

function decode(text: string, letters: string[]): string {
  const decoded = text.replace(ESCAPE, (escape) => {
    const letter = escape.charAt(1)
    if (!letters.includes(letter)) return escape
    return escape.length > 2 ? String.fromCharCode(parseInt(escape.slice(2), 16)) : (MEANINGS[letter] ?? escape)
  })
  return decoded.replaceAll("\r\n", "\n")
}

/** The text with its string literals emptied, so that what is left is code and comments. */
export function withoutStrings(text: string): string {
  return text.replace(STRING_OR_ESCAPE, (found) => (found.startsWith("\\") ? found : '""'))
}

/** A line without its strings, regular expressions and Windows paths, in which `\n` is the file's own. */
export function bareCode(line: string): string {
  return withoutStrings(line).replace(REGEX_OR_PATH, "")
}

/** Lines that leave a string open: the sign that a `\n` of the source itself was taken for a line break. */
function openStrings(text: string): number {
  const unpaired = (line: string) => withoutStrings(line.replace(/"""|'''/g, "")).replace(/""|\\./g, "")
  return text.split("\n").filter((line) => /"|[(=,] ?'/.test(unpaired(line))).length
}

/** An edit with one level of escaping removed. `newString` is missing where it can be read in two ways. */
export interface Unescaped {
  oldString: string
  newString: string | undefined
}

/** The ways to unescape an edit. The file decides between them, by holding the `oldString` of one. */
export function unescapeEdit(oldString: string, newString: string): Unescaped[] {
  const old = survey(oldString)
  const all = [...old.escaped].filter((letter) => !old.bare.has(letter))
  const choices = [all, all.filter((letter) => !CONTROLS.has(letter)), all.filter((letter) => CONTROLS.has(letter))]
  const distinct = choices.filter((letters, index) => letters.length && (!index || letters.length < all.length))
  return distinct.map((letters) => {
    const decoded = decode(oldString, letters)
    const next = unescapeLike(newString, old, letters)
    const breaksString = next !== undefined && !newString.includes("\n") && openStrings(next) > openStrings(decoded)
    return { oldString: decoded, newString: breaksString ? undefined : next }
  })
}

/** Unescapes `text` as `oldString` was, of whose escapes `proven` are known to be one level too many. */
function unescapeLike(text: string, old: Survey, proven: string[]): string | undefined {
  const { escaped, bare } = survey(text)
  const shared = proven.filter((letter) => !bare.has(letter))
  if (shared.length < proven.length && !shared.some((letter) => escaped.has(letter))) return text

  const isBare = (letter: string) => bare.has(letter) || old.bare.has(letter)
  const unproven = [...escaped].filter((letter) => !old.escaped.has(letter) && !isBare(letter))
  const isJson = !["n", '"', "\\"].some(isBare) && proven.length === old.escaped.size
  if (isJson) return decode(text, [...shared, ...unproven.filter((letter) => JSON_ESCAPES.has(letter))])
  // Only some characters were escaped, and nothing says whether these are among them.
  if (escaped.has("\\") && !shared.includes("\\") && !old.escaped.has("\\")) return undefined
  if (unproven.some((letter) => CONTROLS.has(letter) && !isBare("n"))) return undefined
  return decode(text, shared)
}

/** A whole file with one level of escaping removed, unless that can be done in two ways. */
export function unescapeFile(content: string): string | undefined {
  const { escaped, bare } = survey(content)
  const isJson = !bare.has('"') && !bare.has("\\")
  if (!isJson && (escaped.has("\\") || escaped.has('"'))) return undefined
  // Where quotes were not escaped, a `\n` between them may be the source's own.
  if (
    !isJson &&
    /\\[ntr]/.test(
      content
        .match(STRING_OR_ESCAPE)
        ?.filter((each) => each[0] !== "\\")
        .join("") ?? "",
    )
  ) {
    return undefined
  }
  const decoded = decode(content, [...(isJson ? JSON_ESCAPES : CONTROLS)])
  return openStrings(decoded) ? undefined : decoded
}
