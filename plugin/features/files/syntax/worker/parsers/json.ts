import { printParseErrorCode, visit } from "jsonc-parser"
import type { Change } from "../../protocol"
import type { Parser, Problem } from "../parser"

/** Package managers take no comments. Of any other file we cannot know that. */
const STRICT = /(^|\/)(package(-lock)?|composer)\.json$/

/** Files that take trailing commas even though they have no comment to show it. */
const LENIENT =
  /\.jsonc$|(^|\/)(\.(vscode|devcontainer|zed|opencode)\/.*|\.[^/]*|[^/]*(config|settings)[^/]*|opencode|toolmend|deno|turbo|biome|devcontainer|wrangler|tslint|typedoc|keybindings|api-extractor)\.json$/i

/** A value that is filled in before the file is read, such as OpenCode's own `{env:PORT}`. */
const PLACEHOLDER = /(?<=[:[,]\s{0,80})(\{(env|file):[^}\n]{1,200}\}|\$\{[^}\n]{1,200}\}|\$\w+|@\w+@)/g

export const json: Parser = {
  parse(text, change) {
    const problems = read(text, { disallowComments: true }).problems
    if (!problems.length || STRICT.test(change.file)) return problems
    const { hasComments, problems: besidesComments } = read(text, {})
    const allowTrailingComma = besidesComments.length > 0 && (hasComments || isLenient(change))
    return allowTrailingComma ? read(text, { allowTrailingComma }).problems : besidesComments
  },
  *respell(text) {
    // Python writes and reads these numbers.
    const filled = text.replace(PLACEHOLDER, "0").replace(/\b(NaN|Infinity)\b/g, "0")
    if (filled !== text) yield filled
  },
}

function isLenient({ file, before = "" }: Change): boolean {
  if (LENIENT.test(file)) return true
  const { hasComments, problems } = read(before, {})
  return hasComments || (problems.length > 0 && !read(before, { allowTrailingComma: true }).problems.length)
}

/** Errors after the first mostly follow from it. */
function read(text: string, options: { disallowComments?: boolean; allowTrailingComma?: boolean }) {
  const problems: Problem[] = []
  let hasComments = false
  visit(
    text,
    {
      onComment: () => void (hasComments = true),
      onError(code, _offset, _length, line, column) {
        const message = printParseErrorCode(code).replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
        problems[0] ??= { line: line + 1, column: column + 1, message }
      },
    },
    { ...options, allowEmptyContent: true },
  )
  return { problems, hasComments }
}
