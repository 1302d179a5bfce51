/** The languages that tree-sitter reads. */
import type { Parser, Problem } from "../parser"
import type { WasmName } from "../wasm"
import { NEWER_SYNTAX, type Rewrite } from "./newer-syntax"
import { withoutDirectives, withoutOneMacro } from "./preprocessor"
import { loadGrammar } from "./tree-sitter"

export const loadGo = (): Promise<Parser> => load("go", NEWER_SYNTAX.go)
export const loadRust = (): Promise<Parser> => load("rust", NEWER_SYNTAX.rust)
export const loadJava = (): Promise<Parser> => load("java", NEWER_SYNTAX.java)
export const loadPhp = (): Promise<Parser> => load("php", NEWER_SYNTAX.php)
export const loadCSharp = (): Promise<Parser> => load("csharp", NEWER_SYNTAX.csharp, withoutDirectives)
export const loadC = (): Promise<Parser> => load("cpp", NEWER_SYNTAX.c, withoutDirectives, withoutOneMacro)

async function load(
  grammar: WasmName,
  rewrites: Rewrite[],
  preprocess?: (text: string) => { text: string; problems: Problem[] },
  respell?: Parser["respell"],
): Promise<Parser> {
  const parse = await loadGrammar(grammar)
  return {
    parse(source) {
      const { text, problems } = preprocess?.(source) ?? { text: source, problems: [] }
      return [...problems, ...parse(text)]
    },
    *respell(text, problem) {
      for (const rewrite of rewrites) {
        const rewritten = rewriteAll(text, rewrite)
        if (rewritten !== text) yield rewritten
      }
      yield* respell?.(text, problem) ?? []
    },
  }
}

/** Keeps the line breaks of what it replaces. */
function rewriteAll(text: string, [pattern, replacement]: Rewrite): string {
  return text.replace(pattern, (found) => replacement + found.replace(/[^\n]/g, ""))
}
