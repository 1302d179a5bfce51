import { initSync, PositionEncoding, Workspace, type Diagnostic } from "@astral-sh/ruff-wasm-web"
import type { Parser } from "../parser"
import { readWasm } from "../wasm"

const PYTHON_2_PRINT = /^[ \t]*print[ \t]+["'\w]/m

/** Ruff with no lint rules reports syntax errors alone, those of indentation among them. */
export function loadPython(): Parser {
  initSync({ module: readWasm("ruff") })
  const ruff = new Workspace({ "target-version": "py315", preview: true, lint: { select: [] } }, PositionEncoding.Utf16)
  return {
    parse: (text) =>
      (ruff.check(text) as Diagnostic[])
        .map(({ start_location: { row, column }, message }) => ({ line: row, column, message }))
        .sort((a, b) => a.line - b.line || a.column - b.column),
    isOtherDialect: (before) => PYTHON_2_PRINT.test(before),
  }
}
