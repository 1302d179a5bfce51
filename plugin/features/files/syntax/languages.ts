import path from "node:path"
import type { Language } from "./protocol"

const FILE_NAMES: Record<Language, RegExp> = {
  python: /\.py[iw]?$/,
  javascript: /\.([cm]?js|jsx)$/,
  typescript: /\.([cm]?ts|tsx)$/,
  go: /\.go$/,
  rust: /\.rs$/,
  java: /\.java$/,
  // A header does not say whether it is C or C++, so one grammar reads both.
  c: /\.([ch]|cc|hh|[ch]pp|[ch]xx)$/,
  csharp: /\.cs$/,
  ruby: /\.(rb|rake|gemspec)$|^(gem|rake)file$/,
  php: /(?<!\.blade)\.php$/,
  shell: /\.(ba)?sh$/,
  json: /\.jsonc?$/,
  yaml: /\.ya?ml$/,
  toml: /\.toml$/,
}

const INTERPRETERS: Partial<Record<Language, RegExp>> = {
  python: /\bpython(3[\d.]*)?(\s|$)/,
  javascript: /\bnode(\s|$)/,
  ruby: /\bruby(\s|$)/,
  shell: /\b(ba|da)?sh(\s|$)/,
}

/** `undefined` where no parser of ours is known to fit. */
export function languageOf(file: string, text: string): Language | undefined {
  const name = path.posix.basename(file).toLowerCase()
  const byName = firstMatch(FILE_NAMES, name)
  // Qt keeps its translations as XML in .ts files.
  if (byName === "typescript" && /^\s*<[?!]/.test(text)) return undefined
  // A site generator or Cargo takes this header off first.
  if (byName !== "yaml" && /^(#!.*\n)?---\n/.test(text)) return undefined
  // Objective-C has .h files too.
  if (byName === "c" && /^(#import|@interface|@protocol|@class)\b/m.test(text)) return undefined
  // A .sh file may be for zsh or fish, and a script often has no extension.
  const shebang = /^#!.*/.exec(text)?.[0]
  return shebang && (byName === "shell" || !name.includes(".")) ? firstMatch(INTERPRETERS, shebang) : byName
}

function firstMatch(patterns: Partial<Record<Language, RegExp>>, text: string): Language | undefined {
  return (Object.keys(patterns) as Language[]).find((language) => patterns[language]?.test(text))
}
