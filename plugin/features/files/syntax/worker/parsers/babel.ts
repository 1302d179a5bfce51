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

/** Babel's errors about names and types. A declaration may follow in the next edit. */
const NOT_SYNTAX = new Set([
  "AwaitBindingIdentifier",
  "InvalidPrivateFieldResolution",
  "ModuleExportUndefined",
  "OverrideNotInSubClass",
  "UnsupportedParameterDecorator",
])

/** Babel misses some of the ways in which TypeScript merges declarations. */
const REDECLARATIONS = new Set(["VarRedeclaration", "DuplicateExport"])

export const javascript: Parser = {
  parse(text, { before = "" }) {
    // Flow's types stand in plain .js files.
    const isFlow = /@(no)?flow\b|^import type\b/m.test(text + before)
    return parseWith(text, isFlow ? ["jsx", ["flow", { all: true }], "flowComments"] : ["jsx"])
  },
  respell: withPlainDecorators,
  isOtherDialect: (before) => !parseWith(before, ["jsx", "typescript"]).length,
}

export const typescript: Parser = {
  parse(text, { file }) {
    const dialect: ParserPlugin = ["typescript", { dts: /\.d\.(\w+\.)?[cm]?ts$/i.test(file) }]
    return parseWith(text, /x$/i.test(file) ? [dialect, "jsx"] : [dialect], REDECLARATIONS)
  },
  respell: withPlainDecorators,
}

/** Decorators from before the standard may be any chain of members and calls, such as `@a.b().c`. */
function withPlainDecorators(text: string): string[] {
  return [text.replace(/(^|\s)@\w+([!.\w]|\(\)|\[\w+\])+/g, "$1@name")]
}

function parseWith(text: string, plugins: ParserPlugin[], ignored?: Set<string>): Problem[] {
  const errorsAs = (sourceType: "module" | "script") =>
    errorsOf(text, sourceType, plugins).filter(
      ({ reasonCode }) => !NOT_SYNTAX.has(reasonCode) && !ignored?.has(reasonCode),
    )
  // A script may do what a module's strict mode forbids.
  const errors = errorsAs(/^(import|export)\b(?! ?\()/m.test(text) ? "module" : "script")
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
