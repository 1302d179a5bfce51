/** A language in which `bad(x)` is an error, unless the file says `allow(x)`. `\n` in x gives a longer message. */
export function check(text: string) {
  const allowed = new Set(Array.from(text.matchAll(/allow\((.*?)\)/g), ([, name]) => name))
  return text.split(/\r?\n/).flatMap((content, line) =>
    [...content.matchAll(/bad\((.*?)\)/g)]
      .filter(([, name]) => !allowed.has(name))
      .map(({ 1: name, index: character }) => ({
        severity: 1,
        message: `Unknown ${name.replaceAll("\\n", "\n")}`,
        range: { start: { line, character }, end: { line, character: character + 3 } },
      })),
  )
}

/** A file with one error for each name. */
export function broken(...names: string[]) {
  return names.map((name) => `bad(${name})\n`).join("")
}

export function numbered(prefix: string, count: number) {
  return Array.from({ length: count }, (_, index) => `${prefix}${index}`)
}

/** What a result tells the model. */
export function digest(output: string) {
  const spill = /\((\d+) additional new LSP diagnostics written to (.*); read it for the full list\)/.exec(output)
  return {
    shown: Array.from(
      output.matchAll(/^ERROR \[(\d+):\d+\] (?:Unknown )?(.*)/gm),
      ([, line, name]) => `${line} ${name}`,
    ),
    spilled: Number(spill?.[1] ?? 0),
    omitted: Number(/\((\d+) previously-seen LSP diagnostics omitted\)/.exec(output)?.[1] ?? 0),
  }
}

export function spillFileOf(output: string) {
  return /written to (.*); read it/.exec(output)?.[1] ?? ""
}
