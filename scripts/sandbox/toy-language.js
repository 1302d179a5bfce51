/**
 * The errors in a text of a toy language, as a language server reports them.
 * `bad(x)` is an error unless the text also says `allow(x)`. A `\n` in x gives a message of several lines.
 */
export function check(text) {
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
