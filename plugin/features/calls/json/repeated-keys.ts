/** Matches only the end of a key, because a quote inside a string follows a backslash and not a letter. */
const KEY_END = /\w"\s*:/g

/**
 * Whether valid JSON has a key twice in one object: `JSON.parse` keeps the last, and silently drops the other.
 * Then the text has more keys than the value, and counting them costs far less than reading it again.
 */
export function repeatsKey(text: string, parsed: unknown): boolean {
  let keys = 0
  const pending = [parsed]
  while (pending.length > 0) {
    const value = pending.pop()
    if (typeof value !== "object" || value === null) continue
    const members = Object.values(value)
    if (!Array.isArray(value)) keys += members.length
    for (const member of members) pending.push(member)
  }
  return (text.match(KEY_END)?.length ?? 0) > keys
}
