import { getProcessor, ParseError } from "sh-syntax"
import type { Parser } from "../parser"
import { readWasm } from "../wasm"

/** Bash reads arithmetic only when it runs it, and what looks like it may be an array's key or two subshells. */
const UNPARSED_BY_BASH = /arithmetic|an expression|multiple times/

/** The parser of shfmt. It reads every script as Bash, which takes all that POSIX shells do. */
export async function loadShell(): Promise<Parser> {
  const module = await WebAssembly.compile(readWasm("sh"))
  const run = getProcessor((imports: WebAssembly.Imports) => WebAssembly.instantiate(module, imports))
  return {
    async parse(text) {
      try {
        // Printing the script costs less than handing its tree over as JSON.
        await run(text, { print: true, keepComments: false })
        return []
      } catch (error) {
        // The parser uses a plain SyntaxError for what belongs to another shell, such as zsh.
        if (error instanceof SyntaxError) return []
        if (!(error instanceof ParseError)) throw error
        return error.Pos && !UNPARSED_BY_BASH.test(error.message)
          ? [{ line: error.Pos.Line, column: error.Pos.Col, message: error.Text }]
          : []
      }
    },
  }
}
