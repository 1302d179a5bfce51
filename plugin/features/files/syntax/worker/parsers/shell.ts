import { getProcessor, ParseError } from "sh-syntax"
import type { Parser } from "../parser"
import { readWasm } from "../wasm"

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
        if (!(error instanceof ParseError)) return []
        return error.Pos ? [{ line: error.Pos.Line, column: error.Pos.Col, message: error.Text }] : []
      }
    },
  }
}
