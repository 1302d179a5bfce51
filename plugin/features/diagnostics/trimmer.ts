import path from "node:path"
import { Baselines } from "./baselines"
import { keyOf, sourceOf } from "./files"
import { findBlocks, replaceBlocks, type Block } from "./find-blocks"
import { blocksOf, errorLine, openingOf, readErrors, render, type Entry, type ErrorsByFile } from "./format"
import { stillReported } from "./match"
import { review, reviewClean, type Edit, type Review, type Unseen } from "./review"

/** The result of a call that changed files. */
export interface Result {
  sessionID: string
  output: string
  title: string
  /** The full lists, by file, as the language servers gave them. */
  diagnostics: object
  /** OpenCode has cut `output` short. */
  truncated: boolean
  edits: Edit[]
  /**
   * Which files the tool reports on. With "none" the result is left as it is, and is only used to learn what was fixed.
   */
  scope: "none" | "edited" | "project"
}

/** Saves text for the model to read, and gives its path, or `undefined` if it could not. */
export type Spill = (sessionID: string, text: string) => string | undefined

// OpenCode's default limit on a tool's output, which it applies before we see the result.
const MAX_INLINE_CHARACTERS = 50 * 1024

/** Rewrites results so that they show only the errors that their session has not seen. */
export class Trimmer {
  private readonly baselines = new Baselines()
  /** The extensions of files in which a server has found errors. */
  private readonly warm = new Set<string>()

  constructor(
    private readonly cap: number,
    private readonly spill: Spill,
  ) {}

  forget(sessionID: string): void {
    this.baselines.forget(sessionID)
  }

  /** Gives the new texts, or `undefined` to leave the result alone. */
  trim(result: Result): Pick<Result, "output" | "title"> | undefined {
    const { sessionID, output, title } = result
    const errors = readErrors(result.diagnostics)
    if (!errors) return undefined
    for (const [file, listed] of errors) if (listed.length) this.warm.add(path.extname(file))
    const edits = this.followMoves(result, errors)
    const blocks = result.scope === "none" ? undefined : findBlocks(output, errors, result.truncated)
    const openings = filesToReport(result, blocks, edits, errors)

    const reviews = new Map<string, Review>()
    const unseen: (Unseen & Entry)[] = []
    let total = 0
    for (const [file, listed] of errors) {
      const baseline = this.baselines.get(sessionID, file)
      const opening = openings.get(file)
      if (opening === undefined) {
        if (baseline) baseline.errors = stillReported(baseline.errors, listed)
        continue
      }
      const edit = edits.get(file)
      const reviewed =
        edit && !listed.length
          ? reviewClean(this.warm.has(path.extname(file)), baseline, edit)
          : review(listed, sourceOf(file), baseline, edit)
      reviews.set(file, reviewed)
      for (const each of reviewed.unseen) unseen.push({ ...each, opening })
      total += listed.length
    }
    unseen.sort((one, other) => one.rank - other.rank)

    // A truncated result is rebuilt from the metadata. Its length shows how much the user's output limit allows.
    let inline = fitting(unseen.slice(0, this.cap), result.truncated ? output.length : MAX_INLINE_CHARACTERS)
    const spillFile = inline.length < unseen.length ? this.spill(sessionID, `${blocksOf(unseen).trim()}\n`) : undefined
    if (!spillFile) inline = fitting(unseen, MAX_INLINE_CHARACTERS)

    // The errors of a first report count as seen once spilled. Later ones stay new until they are shown inline or
    // fixed.
    const shown = new Set(inline)
    const pending = unseen.filter((each) => !shown.has(each) && !(each.inherited && spillFile))
    const pendingErrors = new Set(pending.map(({ error }) => error))
    for (const [file, reviewed] of reviews) this.baselines.set(sessionID, file, reviewed.next(pendingErrors))
    if (!blocks?.length) return undefined

    const report = render({ inline, more: unseen.length - inline.length, spillFile, omitted: total - unseen.length })
    // apply_patch repeats its whole output as the title, which frontends show.
    const titleBlocks = findBlocks(title, errors, false)
    return {
      output: replaceBlocks(output, blocks, report),
      title: titleBlocks?.length ? replaceBlocks(title, titleBlocks, report) : title,
    }
  }

  /** Takes baselines along with moved files and drops those of deleted ones. Returns the edits of files that remain. */
  private followMoves({ sessionID, edits }: Result, errors: ErrorsByFile): Map<string, Edit> {
    const remaining = new Map<string, Edit>()
    for (const edit of edits) {
      const file = keyOf(edit.file, errors)
      if (edit.movedFrom !== undefined) {
        const source = keyOf(edit.movedFrom, errors)
        const baseline = this.baselines.get(sessionID, source)
        this.baselines.set(sessionID, source, undefined)
        this.baselines.set(sessionID, file, baseline)
      }
      if (edit.deleted) this.baselines.set(sessionID, file, undefined)
      else remaining.set(file, edit)
    }
    return remaining
  }
}

/** The opening of each file's block, including blocks that OpenCode's limits left out. */
function filesToReport(
  { scope }: Result,
  blocks: Block[] | undefined,
  edits: Map<string, Edit>,
  errors: ErrorsByFile,
): Map<string, string> {
  const openings = new Map<string, string>()
  if (!blocks) return openings
  for (const [file, listed] of errors) {
    const edit = edits.get(file)
    // Errors with no block at all are in a format that we do not know.
    const wanted = listed.length ? blocks.length > 0 && (edit || scope === "project") : edit
    if (wanted) openings.set(file, openingOf(file, edit?.label))
  }
  for (const { file, opening } of blocks) openings.set(file, opening)
  return openings
}

/** The entries that fit in `room` characters. A message is never cut, and one that is too long is skipped. */
function fitting<Item extends Entry>(entries: Item[], room: number): Item[] {
  const opened = new Set<string>()
  return entries.filter(({ error, opening }) => {
    const size = errorLine(error).length + (opened.has(opening) ? 0 : opening.length)
    if (size > room) return false
    room -= size
    opened.add(opening)
    return true
  })
}
