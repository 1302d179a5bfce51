// The ways in which a model's copy of some lines is off. Each is done to both strings of an edit.

export interface Copy {
  oldString: string
  newString: string
  /** The number of the first line in the file. */
  line: number
}

const both = (change: (text: string, copy: Copy) => string) => (copy: Copy) => ({
  ...copy,
  oldString: change(copy.oldString, copy),
  newString: change(copy.newString, copy),
})
const eachLine = (change: (line: string, copy: Copy) => string) =>
  both((text, copy) => text.replace(/^.*\S.*$/gm, (line) => change(line, copy)))

function sharedIndent({ oldString, newString }: Copy) {
  const indents = `${oldString}\n${newString}`.match(/^[ \t]*(?=\S)/gm) ?? []
  const [shortest = ""] = indents.toSorted((a, b) => a.length - b.length)
  return indents.every((indent) => indent.startsWith(shortest)) ? shortest : ""
}

/** In the order in which they can be combined. */
export const BLURS: Record<string, (copy: Copy) => Copy> = {
  dedented: eachLine((line, copy) => line.slice(sharedIndent(copy).length)),
  "one space more": eachLine((line) => ` ${line}`),
  "spaces for tabs": eachLine((line) => line.replace(/^\t+/, (tabs) => "    ".repeat(tabs.length))),
  "trailing space": eachLine((line) => `${line} `),
  "straight quotes": both((text) => text.replace(/[“”]/g, '"').replace(/[‘’]/g, "'")),
  numbered: both((text, { line }) => text.replace(/^/gm, () => `${line++}: `)),
  escaped: both((text) => JSON.stringify(text).slice(1, -1)),
}

/** The edit of whole lines that makes a change, widened until it is unique. Both texts have LF. */
export function editBetween(before: string, after: string, context = 0): Copy | undefined {
  const [old, next] = [before.split("\n"), after.split("\n")]
  const shorter = Math.min(old.length, next.length)
  let [head, tail] = [0, 0]
  while (head < shorter && old[head] === next[head]) head++
  while (head + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) tail++
  for (; context <= old.length; context++) {
    const [from, kept] = [Math.max(0, head - context), Math.max(0, tail - context)]
    const [removed, added] = [old.slice(from, old.length - kept), next.slice(from, next.length - kept)]
    const oldString = removed.join("\n")
    const isUnique = oldString.trim() && before.indexOf(oldString) === before.lastIndexOf(oldString)
    if (isUnique && added.length) return { oldString, newString: added.join("\n"), line: from + 1 }
  }
  return undefined
}
