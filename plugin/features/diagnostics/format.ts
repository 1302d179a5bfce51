/** One LSP error. Lines and columns count from 0, as in the protocol. */
export interface LspError {
  line: number
  column: number
  message: string
}

/** The errors of each file that a server has reported on. A file that is missing is unknown, not clean. */
export type ErrorsByFile = Map<string, LspError[]>

/** An error, and the block of the result that it belongs in. */
export interface Entry {
  error: LspError
  /** The header and opening tag of its block. */
  opening: string
}

interface Diagnostic {
  severity?: number
  message?: unknown
  range?: { start?: { line?: unknown; character?: unknown } }
}

const ERROR_SEVERITY = 1

export const CLOSING = "\n</diagnostics>"

/** Reads a result's `metadata.diagnostics`, or gives `undefined` if it has a shape that we do not know. */
export function readErrors(diagnostics: object): ErrorsByFile | undefined {
  const byFile: ErrorsByFile = new Map()
  for (const [file, list] of Object.entries(diagnostics)) {
    if (!Array.isArray(list)) return undefined
    const errors: LspError[] = []
    for (const item of list as (Diagnostic | null)[]) {
      if (item?.severity !== ERROR_SEVERITY) continue
      const { line, character: column } = item.range?.start ?? {}
      if (typeof line !== "number" || typeof column !== "number" || typeof item.message !== "string") return undefined
      errors.push({ line, column, message: item.message })
    }
    byFile.set(file, errors)
  }
  return byFile
}

export function errorLine({ line, column, message }: LspError): string {
  return `\nERROR [${line + 1}:${column + 1}] ${message}`
}

/** `label` is what the header calls an edited file. Without one, the header says "other files". */
export function openingOf(file: string, label: string | undefined): string {
  const subject = label === undefined ? "other files" : `${label}, please fix`
  return `\n\nLSP errors detected in ${subject}:\n<diagnostics file="${file}">`
}

/** One block for each file, in the order in which the files first occur. */
export function blocksOf(entries: Entry[]): string {
  const blocks = new Map<string, string>()
  for (const { opening, error } of entries) blocks.set(opening, (blocks.get(opening) ?? opening) + errorLine(error))
  return [...blocks.values()].map((block) => block + CLOSING).join("")
}

export interface Report {
  inline: Entry[]
  /** New errors that are not inline. */
  more: number
  spillFile: string | undefined
  omitted: number
}

export function render({ inline, more, spillFile, omitted }: Report): string {
  const notes: string[] = []
  if (spillFile) {
    notes.push(`(${more} additional new LSP diagnostics written to ${spillFile}; read it for the full list)`)
  } else if (more) notes.push(`(${more} additional new LSP diagnostics did not fit)`)
  if (omitted) notes.push(`(${omitted} previously-seen LSP diagnostics omitted)`)
  const gap = inline.length || !notes.length ? "" : "\n"
  return blocksOf(inline) + gap + notes.map((note) => `\n${note}`).join("")
}
