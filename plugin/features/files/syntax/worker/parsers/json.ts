import { printParseErrorCode, visit } from "jsonc-parser"
import type { Change } from "../../protocol"
import type { Parser, Problem } from "../parser"
import { withoutPlaceholders } from "../templates"

/** Package managers take no comments. Of any other file we cannot know that. */
const STRICT = /(^|\/)(package(-lock)?|composer)\.json$/

/** Files that take trailing commas even though they have no comment to show it. */
const LENIENT =
  /\.jsonc$|(^|\/)(\.(vscode|devcontainer|zed|opencode)\/.*|\.[^/]*|([jt]sconfig|appsettings)[^/]*|settings|opencode|toolmend|deno|turbo|biome|devcontainer|wrangler|tslint|typedoc|keybindings|api-extractor)\.json$/i

export const json: Parser = {
  parse(text, change) {
    const problems = read(text, { disallowComments: true }).problems
    if (!problems.length || STRICT.test(change.file)) return problems
    const { hasComments, problems: besidesComments } = read(text, {})
    const allowTrailingComma = besidesComments.length > 0 && (hasComments || isLenient(change))
    return allowTrailingComma ? read(text, { allowTrailingComma }).problems : besidesComments
  },
  // Python writes and reads NaN and Infinity.
  respell: (text) => [withoutPlaceholders(text).replace(/\b(NaN|Infinity)\b/g, "0")],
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
