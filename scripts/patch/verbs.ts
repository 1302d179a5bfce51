import fs from "node:fs"
import path from "node:path"
import { UserError } from "../cli/command"
import type { Checkout } from "./checkout"
import { commitsOf, FORMATS } from "./export"
import { planFor } from "./plan"
import type { Problem } from "./render"
import type { Patch } from "./series"
import { statusOf, type State } from "./status"
import { commit, recover, asRecovered, wasInterrupted } from "./transaction"

export interface Request {
  checkout: Checkout
  series: Patch[]
  /** The names that `--only` picked, or all of them. */
  picked: string[]
  keepEdits: boolean
  format: string
  out: string
}

/** The command was understood, and the checkout does not allow it. */
export class Refusal extends UserError {}

/** Gives the lines to print, or throws having changed nothing. */
export type Verb = (request: Request) => string[]

const APPLIED: Record<State, string> = {
  applied: "already applied",
  "not applied": "applied",
  outdated: "upgraded",
  incomplete: "applied again",
  retired: "reverted (no longer in the series)",
  "fixed upstream": "fixed upstream",
}

export const status: Verb = ({ checkout, series }) => {
  const { states, edited } = statusOf(asRecovered(checkout), series)
  const isStale = [...states.values()].some((state) => isPresent(state) && state !== "applied")
  return [
    heading(checkout),
    ...table(states),
    ...edited.map((file) => `Edited since: ${file}`),
    ...(isStale ? ["Run apply to bring the checkout up to date."] : []),
    ...(wasInterrupted(checkout) ? ["A run was interrupted. Run apply or revert, which undo it first."] : []),
  ]
}

export const check: Verb = (request) => {
  const { states, wanted, plan } = planApply(request)
  const fails = (name: string) => plan.problems.some((problem) => problem.patch === name)
  const verdict = (state: State) => (state === "applied" || state === "fixed upstream" ? APPLIED[state] : "applies")
  const checked = [...states].filter(
    ([name, state]) => state !== "retired" && (isPresent(state) || request.picked.includes(name)),
  )
  const rows = table(checked.map(([name, state]) => [name, fails(name) ? "does not apply" : verdict(state)]))
  const lines = [heading(request.checkout), ...rows]
  refuseIfAny(plan.problems, lines)
  return [...lines, ...unguarded(wanted)]
}

export const apply: Verb = (request) => {
  recover(request.checkout)
  const { states, wanted, plan } = planApply(request)
  refuseIfAny(plan.problems)
  commit(request.checkout, plan.writes)
  const done = [...states].filter(([name, state]) => isPresent(state) || request.picked.includes(name))
  return [
    heading(request.checkout),
    ...table(done.map(([name, state]) => [name, APPLIED[state]])),
    ...unguarded(wanted),
    plan.writes.length ? "Rebuild OpenCode to use the patches." : "Nothing to do.",
  ]
}

export const revert: Verb = ({ checkout, series, picked, keepEdits }) => {
  recover(checkout)
  const { states } = statusOf(checkout, series)
  const present = [...states.keys()].filter((name) => isPresent(states.get(name)))
  const leaving = present.filter((name) => picked.includes(name))
  if (!leaving.length) return [heading(checkout), "Nothing to revert."]
  const staying = applicable(series).filter(({ name }) => present.includes(name) && !leaving.includes(name))
  const plan = planFor(checkout, staying, { keepEdits })
  refuseIfAny(plan.problems)
  commit(checkout, plan.writes)
  const outcome = (name: string) => (leaving.includes(name) ? "reverted" : APPLIED[states.get(name) ?? "applied"])
  return [heading(checkout), ...table(present.map((name) => [name, outcome(name)])), ...unguarded(staying)]
}

export const exportPatches: Verb = ({ checkout, series, picked, format, out }) => {
  const write = Object.hasOwn(FORMATS, format) ? FORMATS[format] : undefined
  if (!write) throw new UserError(`--format must be ${Object.keys(FORMATS).join(" or ")}.`)
  // An export has the name of its patch, so exporting into a series would overwrite that patch.
  if (fs.existsSync(path.join(out, "series"))) throw new UserError(`${out} holds a series. Choose another --out.`)
  const patches = applicable(series).filter(({ name }) => picked.includes(name))
  if (!patches.length) return ["Nothing to export: that is fixed upstream."]
  const { commits, problems } = commitsOf(asRecovered(checkout), patches)
  refuseIfAny(problems)

  const files = write(commits, checkout)
  fs.mkdirSync(out, { recursive: true })
  for (const { name, text } of files) fs.writeFileSync(path.join(out, name), text)
  const mounts = patches.filter(({ kind }) => kind === "mount").map(({ name }) => name)
  const am = files.some(({ text }) => text.includes("\r\n")) ? "git am --keep-cr" : "git am"
  return [
    ...files.map(({ name }) => path.join(out, name)),
    ...(format === "git" && mounts.length
      ? [`Not for pull requests, since they carry toolmend: ${mounts.join(", ")}.`]
      : []),
    ...unguarded(patches),
    format === "git"
      ? `Give these files to \`${am}\` in an unpatched checkout.`
      : "Put these files in your project's patches/ and run `patch-package --error-on-fail`.",
  ]
}

/** Patches that are already applied stay, and are upgraded too, because patches share files. */
function planApply({ checkout, series, picked }: Request) {
  const current = asRecovered(checkout)
  const { states } = statusOf(current, series)
  const wanted = applicable(series).filter(({ name }) => picked.includes(name) || isPresent(states.get(name)))
  return { states, wanted, plan: planFor(current, wanted, { keepEdits: true }) }
}

function applicable(series: Patch[]): Patch[] {
  return series.filter(({ isUpstream }) => !isUpstream)
}

function isPresent(state: State | undefined): boolean {
  return state !== "not applied" && state !== "fixed upstream"
}

function refuseIfAny(problems: Problem[], preamble: string[] = []): void {
  if (!problems.length) return
  const lines = problems.map(({ patch, text }) => `${patch}: ${text}.`)
  throw new Refusal([...preamble, ...new Set(lines), "Nothing was changed."].join("\n"))
}

function unguarded(patches: Patch[]): string[] {
  return patches
    .filter(({ guard }) => guard && !patches.some(({ name }) => name === guard))
    .map(({ name, guard }) => `Warning: ${name} has a risk (see its header) that ${guard} or the plugin removes.`)
}

function heading({ version, directory }: Checkout): string {
  return `OpenCode ${version} in ${directory}`
}

function table(rows: Iterable<[string, string]>): string[] {
  const width = Math.max(...[...rows].map(([name]) => name.length))
  return [...rows].map(([name, state]) => `  ${name.padEnd(width)}  ${state}`)
}
