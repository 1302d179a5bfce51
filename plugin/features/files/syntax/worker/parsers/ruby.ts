import { parsePrism } from "@ruby/prism/src/parsePrism.js"
import type { Parser } from "../parser"
import { positionsIn } from "../parser"
import { readWasm } from "../wasm"

/** Prism is Ruby's own parser. */
export async function loadRuby(): Promise<Parser> {
  const module = await WebAssembly.compile(readWasm("prism"))
  // The package's loader needs a `node:wasi` that Bun lacks. Parsing uses no files, so each system call can fail.
  const BAD_FILE = 8
  const calls = WebAssembly.Module.imports(module).map(({ name }) => [
    name,
    () => (name.startsWith("fd_") ? BAD_FILE : 0),
  ])
  const { exports } = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: Object.fromEntries(calls) })
  ;(exports._initialize as () => void)()
  return {
    parse(text) {
      const bytes = Buffer.from(text)
      const { errors } = parsePrism(exports, bytes, { partial_script: true })
      if (!errors.length) return []
      // Prism counts bytes, as Latin-1 does.
      const positionOf = positionsIn(bytes.toString("latin1"))
      return errors
        .toSorted((a, b) => a.location.startOffset - b.location.startOffset)
        .map(({ location, message }) => ({ line: positionOf(location.startOffset).line, message }))
    },
  }
}
