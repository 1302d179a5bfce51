import path from "node:path"
import { check as errorsIn } from "../../scripts/sandbox/toy-language.js"

interface Diagnostic {
  severity: number
  message: string
  range: Record<"start" | "end", { line: number; character: number }>
}

export const check: (text: string) => Diagnostic[] = errorsIn

const server = path.resolve(import.meta.dirname, "../../scripts/sandbox/toy-language-server.js")
/** The `lsp` of a config in which `.toy` files are checked. */
export const toyLanguageServer = { toy: { command: [process.execPath, server], extensions: [".toy"] } }

/** A file with one error for each name. */
export function broken(...names: string[]) {
  return names.map((name) => `bad(${name})\n`).join("")
}

export function numbered(prefix: string, count: number) {
  return Array.from({ length: count }, (_, index) => `${prefix}${index}`)
}

/** The errors that a tool result shows, and how many more it says were written to a file or left out. */
export function digest(output: string) {
  const spill = /\((\d+) additional new LSP diagnostics written to (.*); read it for the full list\)/.exec(output)
  return {
    shown: Array.from(
      output.matchAll(/^ERROR \[(\d+):\d+\] (?:Unknown )?(.*)/gm),
      ([, line, name]) => `${line} ${name}`,
    ),
    spilled: Number(spill?.[1] ?? 0),
    omitted: Number(/\((\d+) previously-seen LSP diagnostics omitted\)/.exec(output)?.[1] ?? 0),
  }
}

export function spillFileOf(output: string) {
  return /written to (.*); read it/.exec(output)?.[1] ?? ""
}
