import { isEscaped } from "./escapes"

/**
 * Whether valid JSON has a key twice in one object: `JSON.parse` keeps the last, and loses the other without a word.
 * Then the text has more strings than the value. Counting its quotes costs far less than reading it again.
 */
export function repeatsKey(text: string, parsed: unknown): boolean {
  let quotes = 0
  for (let at = text.indexOf('"'); at >= 0; at = text.indexOf('"', at + 1)) if (!isEscaped(text, at)) quotes++
  let strings = 0
  const pending = [parsed]
  while (pending.length > 0) {
    const value = pending.pop()
    if (typeof value === "string") strings++
    if (typeof value !== "object" || value === null) continue
    const members = Object.values(value)
    if (!Array.isArray(value)) strings += members.length
    for (const member of members) pending.push(member)
  }
  return quotes > 2 * strings
}
