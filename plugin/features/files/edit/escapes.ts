import { withoutStrings } from "../quoting"

/** The character that each escape letter stands for. */
const MEANINGS: Record<string, string> = { n: "\n", t: "\t", r: "\r", '"': '"', "'": "'", "`": "`", $: "$", "\\": "\\" }
const JSON_ESCAPES = new Set('ntru"\\')
const CONTROLS = new Set("ntr")
const ESCAPE = /\\(?:u[\da-fA-F]{4}|[^])/g

interface Survey {
  /** The letters of the escapes in a text. */
  escaped: Set<string>
  /** The letters whose characters occur unescaped. The text as a whole cannot have been escaped with those. */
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

/** Counts the lines that leave a string open, which happens when a `\n` inside a literal is wrongly decoded. */
function openStrings(text: string): number {
  const unpaired = (line: string) => withoutStrings(line.replace(/"""|'''/g, "")).replace(/""|\\./g, "")
  return text.split("\n").filter((line) => /"|[(=,] ?'/.test(unpaired(line))).length
}

/** An edit with one level of escaping removed. `newString` is undefined if that can be done in two ways. */
export interface Unescaped {
  oldString: string
  newString: string | undefined
  /** The characters that were escaped in `oldString`. */
  unescaped: string[]
}

/** The ways to unescape an edit. The right one is the one whose `oldString` is in the file. */
export function unescapeEdit(oldString: string, newString: string): Unescaped[] {
  // Without a word beside them, the escapes themselves are what the model is looking for.
  if (!/[\p{L}\p{N}]/u.test(oldString.replace(ESCAPE, ""))) return []
  const old = survey(oldString)
  const all = [...old.escaped].filter((letter) => !old.bare.has(letter))
  const choices = [all, all.filter((letter) => !CONTROLS.has(letter)), all.filter((letter) => CONTROLS.has(letter))]
  const distinct = choices.filter((letters, index) => letters.length && (!index || letters.length < all.length))
  return distinct.map((letters) => {
    const decoded = decode(oldString, letters)
    const next = unescapeLike(newString, old, letters)
    const breaksString = next !== undefined && !newString.includes("\n") && openStrings(next) > openStrings(decoded)
    const unescaped = [...new Set(oldString.match(ESCAPE))].map((escape) => decode(escape, letters))
    return { oldString: decoded, newString: breaksString ? undefined : next, unescaped }
  })
}

/** Unescapes `text` in the same way as `oldString`. `proven` are the letters that were decoded there. */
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
