import type { Language } from "../protocol"
import type { Parser } from "./parser"

const LOADERS: Record<Language, () => Promise<Parser>> = {
  python: async () => (await import("./parsers/python")).loadPython(),
  javascript: async () => (await import("./parsers/babel")).javascript,
  typescript: async () => (await import("./parsers/babel")).typescript,
  go: async () => (await import("./parsers/grammars")).loadGo(),
  rust: async () => (await import("./parsers/grammars")).loadRust(),
  java: async () => (await import("./parsers/grammars")).loadJava(),
  c: async () => (await import("./parsers/grammars")).loadC(),
  csharp: async () => (await import("./parsers/grammars")).loadCSharp(),
  php: async () => (await import("./parsers/grammars")).loadPhp(),
  ruby: async () => (await import("./parsers/ruby")).loadRuby(),
  shell: async () => (await import("./parsers/shell")).loadShell(),
  json: async () => (await import("./parsers/json")).json,
  yaml: async () => (await import("./parsers/yaml")).yaml,
  toml: async () => (await import("./parsers/toml")).toml,
}

const loaded: Partial<Record<Language, Promise<Parser>>> = {}

export function loadParser(language: Language): Promise<Parser> {
  return (loaded[language] ??= LOADERS[language]())
}
