import type { SgNode } from "@ast-grep/napi"
import { HunkError } from "./hunk-error"
import { matchAfterScope, matchHunk, type Match } from "./match"
import type { Hunk } from "./parse"
import { countSyntaxErrors, itemsOf, parseSource } from "./pattern"
import { rewrite } from "./rewrite"
import { applyTextHunk } from "./text-hunk"

let lastParsed: { source: string; root: SgNode } | undefined

/** Gives the changed text, or throws a `HunkError`. */
export function applyHunk(hunk: Hunk, source: string): string {
  if (!/\.[cm]?ts$/.test(hunk.file)) return applyTextHunk(hunk, source)
  const root = parseOnce(source)
  const result = rewrite(locate(hunk, root, source), source)
  if (countSyntaxErrors(parseOnce(result)) > countSyntaxErrors(root)) throw new HunkError("leaves a syntax error")
  return result
}

function locate(hunk: Hunk, root: SgNode, source: string): Match {
  if (hunk.lines.some(({ sign }) => sign !== "+")) return matchHunk(hunk, root, source)
  if (!hunk.scopes.length) return afterLastImport(hunk, root)
  const declaration = hunk.lines.find(({ text }) => /^\w/.test(text))?.text
  if (declaration && source.includes(declaration)) throw new HunkError("adds a declaration that is already there")
  return matchAfterScope(hunk, root, source)
}

/** Remembers the last parse, because one hunk's result is the next hunk's source. */
function parseOnce(source: string): SgNode {
  if (lastParsed?.source !== source) lastParsed = { source, root: parseSource(source) }
  return lastParsed.root
}

function afterLastImport(hunk: Hunk, root: SgNode): Match {
  const lines = hunk.lines.map(({ text }) => text)
  if (!lines[0]?.startsWith("import "))
    throw new HunkError("has only plus lines, which must be imports or have a scope")
  const imports = itemsOf(root).filter((node) => node.is("import_statement"))
  const last = imports.at(-1)
  if (!last) throw new HunkError("matches nowhere (found no import to follow)")
  if (imports.some((node) => lines.includes(node.text()))) throw new HunkError("adds an import that is already there")
  const steps: Match["steps"] = [
    { kind: "keep", node: last, pattern: "" },
    { kind: "add", lines },
  ]
  return { steps, captures: new Map(), last }
}
