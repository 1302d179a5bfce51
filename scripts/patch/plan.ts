import type { Checkout, Content } from "./checkout"
import { stateOfChange, type Change } from "./later-edits"
import { readRecord, recordFile, recordText } from "./record"
import { filesIn, missingImports, renderFile, type Problem } from "./render"
import type { Patch } from "./series"

export interface Plan {
  /** The changes to make on disk, with the record's as the last. Empty if there is nothing to do. */
  writes: Change[]
  /** If there are any, nothing may be written. */
  problems: Problem[]
}

interface FilePlan {
  /** What the record will say. */
  change: Change
  /** What will be on disk, which differs from `change.after` where the user's later edits are left alone. */
  content: Content
  problems: Problem[]
  refusal?: string
}

/**
 * Works out how to bring the checkout to exactly the `wanted` patches, writing nothing.
 * Apply, upgrade and revert all work this way: each file goes back to its original, then gets the wanted patches.
 */
export function planFor(checkout: Checkout, wanted: Patch[], { keepEdits }: { keepEdits: boolean }): Plan {
  const { read } = checkout
  const record = readRecord(checkout)
  const files = new Set([...filesIn(checkout, wanted), ...record.changes.map(({ file }) => file)])
  const problems = wanted.flatMap((patch) => missingImports(checkout, patch))
  const writes: Change[] = []
  const changes: Change[] = []
  for (const file of files) {
    const current = read(file)
    const recorded = record.changes.find((change) => change.file === file)
    const plan = planFile(file, current, recorded, wanted, keepEdits)
    problems.push(...plan.problems)
    if (plan.refusal) {
      const patch = record.patches.find((each) => each.files.includes(file))?.name ?? "the series"
      problems.push({ patch, text: `${file} ${plan.refusal}` })
    }
    if (plan.change.before !== plan.change.after) changes.push(plan.change)
    if (plan.content !== current) writes.push({ file, before: current, after: plan.content })
  }

  const patches = wanted.map((patch) => ({ name: patch.name, digest: patch.digest, files: filesIn(checkout, [patch]) }))
  const file = recordFile(checkout)
  const stored = { file, before: read(file), after: recordText({ patches, changes }) }
  return { writes: stored.before === stored.after ? writes : [...writes, stored], problems }
}

function planFile(
  file: string,
  current: Content,
  recorded: Change | undefined,
  wanted: Patch[],
  keepEdits: boolean,
): FilePlan {
  const from = (before: Content): FilePlan => {
    const { content, problems } = renderFile(file, before, wanted)
    return { change: { file, before, after: content }, content, problems }
  }
  if (!recorded) return from(current)
  const state = stateOfChange(recorded, current)
  if (state.kind === "intact" || current === recorded.before) return from(recorded.before)
  if (state.kind === "gone" && keepEdits) return from(current)

  const untouched = { change: recorded, content: current, problems: [] }
  if (from(recorded.before).content === recorded.after) return untouched
  if (state.kind === "conflict") {
    return { ...untouched, refusal: "has later edits in what toolmend wrote. Undo them first, keeping a copy" }
  }
  if (keepEdits) return from(state.original)
  return { ...untouched, refusal: "has later edits. Add --keep-edits to take out only toolmend's lines" }
}
