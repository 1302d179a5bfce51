import { parse, TomlError } from "smol-toml"
import type { Parser } from "../parser"
import { withoutPlaceholders } from "../templates"

export const toml: Parser = {
  parse(text) {
    try {
      parse(text, { integersAsBigInt: true })
      return []
    } catch (error) {
      if (!(error instanceof TomlError)) throw error
      // The rest of the message quotes the file.
      const message = error.message.replace(/^Invalid TOML document: |\n[^]*/g, "")
      return [{ line: error.line, column: error.column, message }]
    }
  },
  respell: (text) => [withoutPlaceholders(text)],
}
