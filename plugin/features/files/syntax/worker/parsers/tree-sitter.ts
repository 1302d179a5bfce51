import TreeSitter, { type Edit, type Node, type Tree } from "@vscode/tree-sitter-wasm"
import { commonEnds } from "../../../../../runtime/line-diff"
import { TIME_LIMITS_MS, type Change } from "../../protocol"
import { positionsIn, type Problem } from "../parser"
import { readWasm, type WasmName } from "../wasm"

let runtime: Promise<void> | undefined

export async function loadGrammar(name: WasmName): Promise<(text: string, change: Change) => Problem[]> {
  await (runtime ??= TreeSitter.Parser.init({ wasmBinary: readWasm("treeSitter") } as never))
  const parser = new TreeSitter.Parser().setLanguage(await TreeSitter.Language.load(readWasm(name)))
  let last: { change: Change; text: string; tree: Tree } | undefined
  return (source, change) => {
    // Some grammars need the last line to end.
    const text = `${source}\n`
    // The texts of one check differ little, so each is parsed as an edit of the one before.
    const similar = last?.change === change ? last : undefined
    similar?.tree.edit(editBetween(similar.text, text))
    // Ending the thread does not interrupt WebAssembly, and recovery from errors can take long.
    const deadline = performance.now() + TIME_LIMITS_MS.parsing
    const tree = parser.parse(text, similar?.tree, { progressCallback: () => performance.now() > deadline })
    if (!tree) throw new Error("the parse was cancelled")
    last?.tree.delete()
    last = { change, text, tree }
    return problemsIn(tree.rootNode)
  }
}

function editBetween(from: string, to: string): Edit {
  const [startIndex, tail] = commonEnds(from, to)
  const [oldEndIndex, newEndIndex] = [from.length - tail, to.length - tail]
  const pointIn = (text: string, offset: number) => {
    const { line, column } = positionsIn(text)(offset)
    return { row: line - 1, column: column - 1 }
  }
  return {
    startIndex,
    oldEndIndex,
    newEndIndex,
    startPosition: pointIn(from, startIndex),
    oldEndPosition: pointIn(from, oldEndIndex),
    newEndPosition: pointIn(to, newEndIndex),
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
