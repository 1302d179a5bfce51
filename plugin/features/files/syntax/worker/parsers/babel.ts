import { parse, type ParseError as BabelError, type ParserPlugin } from "@babel/parser"
import type { Parser, Problem } from "../parser"

/** Proposals that compilers and runtimes already take. */
const PROPOSALS: ParserPlugin[] = [
  "decoratorAutoAccessors",
  "deferredImportEvaluation",
  "deprecatedImportAssert",
  "exportDefaultFrom",
  "sourcePhaseImports",
]

/** An export may come before its declaration is written, and Babel misses some ways in which TypeScript merges names. */
const NOT_SYNTAX = /^(ModuleExportUndefined|InvalidPrivateFieldResolution|UnsupportedParameterDecorator)$/
const NOT_TYPESCRIPT_SYNTAX = /^(VarRedeclaration|DuplicateExport|DeclarationMissingInitializer)$/

export const javascript: Parser = {
  parse(text, { before = "" }) {
    // Flow's types stand in plain .js files.
    const isFlow = /@(no)?flow\b|^import type\b/m.test(text + before)
    return parseWith(text, isFlow ? ["jsx", ["flow", { all: true }], "flowComments"] : ["jsx"])
  },
  isOtherDialect: (before) => !parseWith(before, ["jsx", "typescript"]).length,
}

export const typescript: Parser = {
  parse(text, { file }) {
    const dialect: ParserPlugin = ["typescript", { dts: /\.d\.(\w+\.)?[cm]?ts$/i.test(file) }]
    return parseWith(text, /x$/i.test(file) ? [dialect, "jsx"] : [dialect], NOT_TYPESCRIPT_SYNTAX)
  },
}

function parseWith(text: string, plugins: ParserPlugin[], ignored?: RegExp): Problem[] {
  const errorsAs = (sourceType: "module" | "script") =>
    errorsOf(text, sourceType, plugins).filter(
      ({ reasonCode }) => !NOT_SYNTAX.test(reasonCode) && !ignored?.test(reasonCode),
    )
  // A script may do what a module's strict mode forbids.
  const errors = errorsAs(/^\s*(import|export)\b(?!\s*\()/m.test(text) ? "module" : "script")
  const isOtherType = errors.some(({ reasonCode }) => /Strict|Module|Await|Reserved|Semicolon/.test(reasonCode))
  if (isOtherType && !(errorsAs("module").length && errorsAs("script").length)) return []
  return errors.map(({ loc, message }) => ({
    line: loc.line,
    column: loc.column + 1,
    message: message.replace(/\.? \(\d+:\d+\)$/, ""),
  }))
}

function errorsOf(text: string, sourceType: "module" | "script", plugins: ParserPlugin[]): BabelError[] {
  try {
    const { errors } = parse(text, {
      sourceType,
      plugins: [...plugins, "decorators", ...PROPOSALS],
      errorRecovery: true,
      attachComment: false,
      // Many hosts wrap a file in a function.
      allowReturnOutsideFunction: true,
      allowAwaitOutsideFunction: true,
      allowNewTargetOutsideFunction: true,
    })
    return errors ?? []
  } catch (error) {
    if (error instanceof SyntaxError && "reasonCode" in error) return [error as BabelError]
    throw error
  }
}
