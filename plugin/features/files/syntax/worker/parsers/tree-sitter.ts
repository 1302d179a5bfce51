import TreeSitter, { type Node } from "@vscode/tree-sitter-wasm"
import { TIME_LIMIT_MS } from "../../protocol"
import type { Problem } from "../parser"
import { readWasm, type WasmName } from "../wasm"

let runtime: Promise<void> | undefined

export async function loadGrammar(name: WasmName): Promise<(text: string) => Problem[]> {
  await (runtime ??= TreeSitter.Parser.init({ wasmBinary: readWasm("treeSitter") } as never))
  const parser = new TreeSitter.Parser().setLanguage(await TreeSitter.Language.load(readWasm(name)))
  return (text) => {
    // Ending the thread does not interrupt WebAssembly, and recovery from errors can take long.
    const deadline = performance.now() + TIME_LIMIT_MS
    // Some grammars need the last line to end.
    const tree = parser.parse(`${text}\n`, null, { progressCallback: () => performance.now() > deadline })
    if (!tree) throw new Error("the parse was cancelled")
    try {
      return problemsIn(tree.rootNode)
    } finally {
      tree.delete()
    }
  }
}

function problemsIn(node: Node): Problem[] {
  if (!node.hasError && !node.isError) return []
  const inner = node.children.flatMap((child) => (child ? problemsIn(child) : []))
  const { startPosition: start, endPosition: end } = node
  if (node.isError) return [{ line: start.row + 1, column: start.column + 1, endLine: end.row + 1 }, ...inner]
  if (node.isMissing) {
    const message = `Expected ${node.isNamed ? node.type.replaceAll("_", " ") : `"${node.type}"`}`
    return [{ line: start.row + 1, column: start.column + 1, message }]
  }
  // What is missing may be a token that the tree does not show.
  return inner.length ? inner : [{ line: start.row + 1, endLine: end.row + 1 }]
}
