/** The languages that tree-sitter reads. */
import { blank, type Parser, type Problem } from "../parser"
import type { WasmName } from "../wasm"
import { isLostTrack, withoutMacros, withoutQualifiers } from "./macros"
import { NEWER_SYNTAX, type Rewrite } from "./newer-syntax"
import { withoutDirectives } from "./preprocessor"
import { loadGrammar } from "./tree-sitter"
import { commonEnds } from "../../../../../runtime/line-diff"

export const loadGo = (): Promise<Parser> => load("go", NEWER_SYNTAX.go)
export const loadRust = (): Promise<Parser> => load("rust", NEWER_SYNTAX.rust)
export const loadJava = (): Promise<Parser> => load("java", NEWER_SYNTAX.java)
export const loadPhp = (): Promise<Parser> => load("php", NEWER_SYNTAX.php)
export const loadCSharp = (): Promise<Parser> => load("csharp", NEWER_SYNTAX.csharp, withoutDirectives)
export const loadC = async (): Promise<Parser> => ({
  ...(await load("cpp", NEWER_SYNTAX.c, (text, changedAt) => withoutDirectives(withoutQualifiers(text), changedAt))),
  respell: withoutMacros,
  isDoubtful: isLostTrack,
})

async function load(
  grammar: WasmName,
  rewrites: Rewrite[],
  preprocess?: (text: string, changedAt: number) => { text: string; problems: Problem[] },
): Promise<Parser> {
  const parse = await loadGrammar(grammar)
  return {
    parse(source, change) {
      const preprocessed = preprocess?.(source, commonEnds(change.before ?? "", change.after)[0]) ?? {
        text: source,
        problems: [],
      }
      let { text } = preprocessed
      let problems = parse(text, change)
      for (const rewrite of rewrites) {
        if (!problems.length) break
        const rewritten = rewriteAround(problems, text, rewrite)
        const left = rewritten === text ? problems : parse(rewritten, change)
        // One line may need several rewrites, so one that changes nothing for the worse stays.
        if (extentOf(left) <= extentOf(problems)) [text, problems] = [rewritten, left]
      }
      return [...preprocessed.problems, ...problems]
    },
  }
}

/** How many lines the problems cover, each counted for itself. */
function extentOf(problems: Problem[]): number {
  return problems.reduce((sum, { line, endLine = line }) => sum + endLine - line + 1, 0)
}

/** Rewrites the lines of each problem and the two on either side. Lines stay where they are, and mostly columns. */
function rewriteAround(problems: Problem[], text: string, [pattern, replacement]: Rewrite): string {
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? []
  const isNear = new Uint8Array(lines.length + 1)
  for (const { line, endLine = line } of problems) isNear.fill(1, Math.max(0, line - 3), endLine + 2)
  const inPlace = (found: string) => replacement + blank(found).replace(new RegExp(`^ {0,${replacement.length}}`), "")
  let rewritten = ""
  for (let start = 0, end = 1; start < lines.length; end++) {
    if (end < lines.length && isNear[end] === isNear[start]) continue
    const run = lines.slice(start, end).join("")
    rewritten += isNear[start] ? run.replace(pattern, inPlace) : run
    start = end
  }
  return rewritten
}
