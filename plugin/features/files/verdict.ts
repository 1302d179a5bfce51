/** What the model is told of each kind of mend. The keys are the kinds in the log. */
const NOTES = {
  indent: "oldString was indented differently from the file, and newString was indented to fit",
  spacing: "oldString differed from the file in white space, and the file's was kept",
  punctuation: "oldString differed from the file in quotes or dashes, and the file's were kept",
  escapes: "the text was escaped twice, and one level was removed",
  "read-output": "read's line numbers and framing are not part of the file, and were left out",
  fence: "the Markdown fence around the content was left out",
  "line-endings": "the file's CRLF line endings were kept; a write that changes nothing else converts them",
  // These two only make OpenCode do what the call says, which is no news to the model.
  literal: "",
  "mixed-endings": "",
  path: "",
} as const

export type MendKind = keyof typeof NOTES

export type RefusalKind =
  | "not-found"
  | "ambiguous"
  | "already-applied"
  | "indent"
  | "placeholder"
  | "read-output"
  | "fence"
  | "escapes"
  | "empty"
  | "literal"
  | "mixed-endings"
  | "path"
  | "denied"

export interface Refused {
  outcome: "refused"
  kind: RefusalKind
  message: string
}

export type Verdict<Mended> = { outcome: "unchanged" } | ({ outcome: "mended"; kinds: MendKind[] } & Mended) | Refused

export const UNCHANGED = { outcome: "unchanged" } as const

export function refused(kind: RefusalKind, message: string): Refused {
  return { outcome: "refused", kind, message }
}

/** The one line that follows the result of a mended call, if there is something to say. */
export function noteFor(kinds: MendKind[], mendedPath?: string): string | undefined {
  const path = mendedPath === undefined ? "" : `the path does not exist, so ${mendedPath} was used`
  const notes = [path, ...kinds.map((kind) => NOTES[kind])].filter(Boolean)
  return notes.length ? `(Note: ${notes.join("; ")}.)` : undefined
}
