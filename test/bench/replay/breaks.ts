// The ways in which a model's edit breaks a file. A compiler, not this file, decides whether one did.

type Break = { where: RegExp; change: (line: string) => string[] }

const ANY = /\S/
const CLOSER = /^\s*([}\])]+[;,]?|end|fi|done|esac|<\/\w+>)\s*$/
const withoutLast = (pattern: RegExp) => (line: string) => {
  const { index } = [...line.matchAll(pattern)].at(-1)!
  return [line.slice(0, index) + line.slice(index + 1)]
}
const indentOf = (line: string) => /^\s*/.exec(line)![0]

export const BREAKS: Record<string, Break> = {
  "closing line lost": { where: CLOSER, change: () => [] },
  "closing line doubled": { where: CLOSER, change: (line) => [line, line] },
  "opening line lost": { where: /([{[(:]|\b(do|then))\s*$/, change: () => [] },
  "opening line doubled": { where: /([{[(:]|\b(do|then))\s*$/, change: (line) => [line, line] },
  "line lost": { where: ANY, change: () => [] },
  "bracket lost": { where: /[)\]}]/, change: withoutLast(/[)\]}]/g) },
  "quote lost": { where: /["'`]/, change: withoutLast(/["'`]/g) },
  "separator lost": { where: /[;,:]\s*$/, change: withoutLast(/[;,:]/g) },
  "line cut off": { where: /\S{4}/, change: (line) => [line.slice(0, (indentOf(line).length + line.length) / 2)] },
  "indented more": { where: ANY, change: (line) => [`  ${line}`] },
  "indented less": { where: /^\s+\S/, change: (line) => [line.replace(/^(\t| {1,2})/, "")] },
  prose: { where: ANY, change: (line) => [`${indentOf(line)}Now we handle the other case here`, line] },
  "code fence": { where: ANY, change: (line) => [line, "```"] },
  "diff markers": { where: ANY, change: (line) => [`-${line}`, `+${line}`] },
  "line number": { where: ANY, change: (line) => [`12: ${line}`] },
  "escaped line break": { where: ANY, change: (line) => [`${line}\\n${line}`] },
}

/** Numbers in [0, 1) that depend on the seed alone. */
export function randomFrom(seed: number) {
  let count = 0
  return () => Number(Bun.hash(String(count++), seed) >> 11n) / 2 ** 53
}

/** The text with one break of a random kind at a random line, unless it has no line for that kind. */
export function seedBreak(text: string, random: () => number) {
  const pick = <Item>(items: Item[]): Item | undefined => items[Math.floor(random() * items.length)]
  const [kind, { where, change }] = pick(Object.entries(BREAKS))!
  const ending = text.includes("\r\n") ? "\r\n" : "\n"
  const lines = text.split(ending)
  const index = pick([...lines.keys()].filter((each) => where.test(lines[each])))
  if (index === undefined) return undefined
  return { kind, line: index + 1, text: lines.toSpliced(index, 1, ...change(lines[index])).join(ending) }
}
