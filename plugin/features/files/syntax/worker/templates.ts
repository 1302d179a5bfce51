import { blank } from "./parser"

/** Jinja, Liquid, Twig, ERB, EJS, Go templates and Handlebars. `{{1, 2}}` and `style={{ a: 1 }}` are code. */
const TAG = new RegExp(
  [
    /\{%[^\n]{1,300}?%\}/,
    /\{#\s[^\n]{1,300}?#\}/,
    /<%[^\n]{1,300}?%>/,
    /(?<![$=])\{\{\{?(?:-\s|[~#/>!]|\s*(?![\s.$\w]{0,80}[:,](?!=))[.$a-z_(])[^\n{}]{0,300}\}\}\}?/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
)

/** The text with a plain name in place of each tag, or nothing where the tag has its line to itself. */
export function withoutTemplateTags(text: string): string {
  return text.replace(TAG, (tag, offset: number) => {
    const startsLine = /(^|\n)[ \t]*$/.test(text.slice(Math.max(0, offset - 200), offset))
    const endsLine = /^[ \t]*(\n|$)/.test(text.slice(offset + tag.length, offset + tag.length + 200))
    return startsLine && endsLine ? blank(tag) : "null".padEnd(tag.length, "_")
  })
}

const PLACEHOLDER = /\{(env|file):[^}\n]{1,200}\}|\$\{[^}\n]{1,200}\}|\$[A-Z_]+\b|@[\w.-]{1,200}@/g

/** For data files: a number in place of each value that gets filled in, such as OpenCode's own `{env:PORT}`. */
export function withoutPlaceholders(text: string): string {
  return text.replace(PLACEHOLDER, "0")
}
