import path from "node:path"
import { parseSource } from "./pattern"

const IMPORTED = {
  rule: {
    kind: "string",
    any: [
      { inside: { field: "source", any: [{ kind: "import_statement" }, { kind: "export_statement" }] } },
      { inside: { kind: "arguments", follows: { kind: "import" } } },
    ],
  },
}

export interface Imports {
  /** Paths like the importing file's own, ending in `.ts`. */
  files: string[]
  packages: string[]
}

/** What a file imports or re-exports, statically or not, types included. Node's own modules are left out. */
export function importsOf(file: string, text: string): Imports {
  const specifiers = parseSource(text)
    .findAll(IMPORTED)
    .map((node) => node.text().slice(1, -1))
  const relative = specifiers.filter((specifier) => specifier.startsWith("."))
  const bare = specifiers.filter((specifier) => !/^(\.|node:)/.test(specifier))
  return {
    files: relative.map(
      (specifier) => `${path.posix.join(path.posix.dirname(file), specifier.replace(/\.js$/, ""))}.ts`,
    ),
    packages: bare.map((specifier) => specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/")),
  }
}
