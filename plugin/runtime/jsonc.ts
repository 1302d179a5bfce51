import { parse, printParseErrorCode, type ParseError } from "jsonc-parser"

/** Reads a config file's text as OpenCode does. An empty file gives `undefined`; a broken one throws, naming the line. */
export function parseJsonc(text: string): unknown {
  const errors: ParseError[] = []
  const value: unknown = parse(text.replace(/^\uFEFF/, " "), errors, {
    allowTrailingComma: true,
    allowEmptyContent: true,
  })
  const [first] = errors
  if (!first) return value
  const line = text.slice(0, first.offset).split("\n").length
  throw new SyntaxError(`line ${line} is not valid JSON (${printParseErrorCode(first.error)})`)
}
