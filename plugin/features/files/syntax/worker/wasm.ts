import fs from "node:fs"
import { createRequire } from "node:module"
import { workerData } from "node:worker_threads"
import type { Pack } from "../protocol"
import { unpack } from "../unpack"

/** Every WebAssembly file that a parser needs. This is also the list of those that get packed. */
export const WASM_FILES = {
  ruff: "@astral-sh/ruff-wasm-web/ruff_wasm_bg.wasm",
  prism: "@ruby/prism/src/prism.wasm",
  sh: "sh-syntax/main.wasm",
  treeSitter: "@vscode/tree-sitter-wasm/wasm/tree-sitter.wasm",
  cpp: "@vscode/tree-sitter-wasm/wasm/tree-sitter-cpp.wasm",
  csharp: "@vscode/tree-sitter-wasm/wasm/tree-sitter-c-sharp.wasm",
  go: "@vscode/tree-sitter-wasm/wasm/tree-sitter-go.wasm",
  java: "@vscode/tree-sitter-wasm/wasm/tree-sitter-java.wasm",
  php: "@vscode/tree-sitter-wasm/wasm/tree-sitter-php.wasm",
  rust: "@vscode/tree-sitter-wasm/wasm/tree-sitter-rust.wasm",
} as const

export type WasmName = keyof typeof WASM_FILES

export function readWasm(name: WasmName): Uint8Array<ArrayBuffer> {
  const pack = workerData as Pack | undefined
  const file = WASM_FILES[name]
  return new Uint8Array(pack ? unpack(pack, file) : fs.readFileSync(createRequire(import.meta.url).resolve(file)))
}
