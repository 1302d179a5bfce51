/** What passes between OpenCode's thread and the worker thread that runs the parsers. */

export type Language =
  | "python"
  | "javascript"
  | "typescript"
  | "go"
  | "rust"
  | "java"
  | "c"
  | "csharp"
  | "ruby"
  | "php"
  | "shell"
  | "json"
  | "yaml"
  | "toml"

/** Lines and columns count from 1. */
export interface ParseError {
  line: number
  column?: number
  message?: string
}

export interface Change {
  language: Language
  /** With forward slashes. */
  file: string
  /** `undefined` for a new file. */
  before: string | undefined
  after: string
}

export type Failure = "no-parser" | "parser-failed" | "timeout"

export type Answer = { error: ParseError | undefined } | { failure: Failure }

/** The worker's code and its WebAssembly files by name, each compressed with Brotli and encoded as Base64. */
export type Pack = Record<string, string>

export const WORKER_IN_PACK = "worker.cjs"

/** Sent before each answer, once the parser is loaded. */
export const PARSING = "parsing"

/** A check takes milliseconds, and loading a parser a third of a second. A local model can slow both many times. */
export const TIME_LIMITS_MS = { loading: 20_000, parsing: 5000 }
