import { SIDES, type Score, type Side } from "./attempt"

export interface Totals {
  attempts: number
  finished: number
  damagedFiles: number
  endedEarly: number
  calls: number
  failedCalls: number
  turns: number
  stopped: number
}

export function totalsOf(scores: Score[], side: Side): Totals {
  const own = scores.filter((score) => score.side === side)
  const sum = (value: (score: Score) => number | boolean) => own.reduce((all, score) => all + Number(value(score)), 0)
  return {
    attempts: own.length,
    finished: sum((score) => score.finished),
    damagedFiles: sum((score) => score.damagedFiles),
    endedEarly: sum((score) => score.endedEarly),
    calls: sum((score) => score.calls),
    failedCalls: sum((score) => score.failedCalls),
    turns: sum((score) => score.turns),
    stopped: sum((score) => score.stoppedBy !== undefined),
  }
}

/** A share of tasks, or the difference of two, with its 95% interval. */
export interface Estimate {
  estimate: number
  low: number
  high: number
}

const Z_95 = 1.96
/** Each side, and the side that it is measured against. */
const COMPARISONS: [side: Side, baseline: Side][] = [
  ["toolmend", "stock"],
  ["small", "stock"],
  ["small", "chat"],
]

/** The share of tasks that a side finished, with Wilson's interval. */
export function shareOf({ finished, attempts }: Pick<Totals, "finished" | "attempts">): Estimate {
  const padded = attempts + Z_95 ** 2
  const centre = (finished + Z_95 ** 2 / 2) / padded
  const margin = (Z_95 * Math.sqrt((finished * (attempts - finished)) / attempts + Z_95 ** 2 / 4)) / padded
  return { estimate: finished / attempts, low: Math.max(centre - margin, 0), high: Math.min(centre + margin, 1) }
}

/**
 * One side's share of tasks finished minus another's. The interval is Agresti and Min's for paired proportions, which
 * stays accurate when there are few pairs.
 */
export function gainOf(scores: Score[], side: Side = "toolmend", baseline: Side = "stock"): Estimate {
  const finishedOn = (wanted: Side) =>
    new Set(
      scores.filter((score) => score.side === wanted && score.finished).map(({ task, seed }) => `${task} ${seed}`),
    )
  const [before, after] = [finishedOn(baseline), finishedOn(side)]
  const won = [...after].filter((pair) => !before.has(pair)).length
  const lost = [...before].filter((pair) => !after.has(pair)).length
  const pairs = totalsOf(scores, side).attempts
  const padded = pairs + 2
  const centre = (won - lost) / padded
  const margin = (Z_95 * Math.sqrt(won + lost + 1 - (won - lost) ** 2 / padded)) / padded
  return { estimate: (won - lost) / pairs, low: Math.max(centre - margin, -1), high: Math.min(centre + margin, 1) }
}

function sidesIn(scores: Score[]): Side[] {
  return SIDES.filter((side) => scores.some((score) => score.side === side))
}

function comparisonsIn(scores: Score[]): ({ side: Side; baseline: Side } & Estimate)[] {
  const possible = COMPARISONS.filter((pair) => pair.every((side) => sidesIn(scores).includes(side)))
  return possible.map(([side, baseline]) => ({ side, baseline, ...gainOf(scores, side, baseline) }))
}

/** The figures of the JSON result. */
export function figuresOf(scores: Score[]): object {
  const bySide = (figure: (totals: Totals) => object) =>
    Object.fromEntries(sidesIn(scores).map((side) => [side, figure(totalsOf(scores, side))]))
  const comparisons = comparisonsIn(scores)
  const gain = comparisons.some(({ side }) => side === "toolmend") ? gainOf(scores) : undefined
  return { totals: bySide((totals) => totals), gain, shares: bySide(shareOf), comparisons }
}

export interface Progress {
  done: number
  total: number
  msLeft: number
}

export function progressLine(score: Score, { done, total, msLeft }: Progress): string {
  const { side, task, seed, finished, damagedFiles, calls, failedCalls, turns, stoppedBy } = score
  const outcome = (finished ? "finished" : "not finished").padEnd(14)
  const ending = stoppedBy === undefined ? "" : stoppedBy === "error" ? ", ended in an error" : `, out of ${stoppedBy}`
  const damage = damagedFiles > 0 ? `, files damaged ${damagedFiles}` : ""
  const position = `${done}/${total}`.padStart(2 * String(total).length + 1)
  const minutes = Math.round(msLeft / 60_000)
  const outlook = minutes > 0 ? `  (about ${minutes} min left)` : ""
  const counts = `failed calls ${failedCalls}/${calls}, turns ${turns}`
  return `${position}  ${side.padEnd(10)}seed ${seed}  ${task.padEnd(12)} ${outcome}${counts}${ending}${damage}${outlook}`
}

export function summary(scores: Score[]): string {
  const sides = sidesIn(scores)
  const row = (label: string, cells: readonly (string | number)[]) =>
    label.padEnd(16) + cells.map((cell) => String(cell).padStart(12)).join("")
  const totalRow = (label: string, cell: (totals: Totals) => string | number) =>
    row(
      label,
      sides.map((side) => cell(totalsOf(scores, side))),
    )
  const percent = (share: number) => Math.round(share * 100)
  const points = (share: number) => `${share > 0 ? "+" : ""}${percent(share)}`
  const gains = comparisonsIn(scores).map(
    ({ side, baseline, estimate, low, high }) =>
      `Gain in tasks finished, ${side} over ${baseline}: ${points(estimate)} points (95% interval ${points(low)} to ${points(high)})`,
  )
  const table = [
    row("", sides),
    totalRow("Tasks finished", ({ finished, attempts }) => `${finished} of ${attempts}`),
    totalRow("  95% interval", (totals) => `${percent(shareOf(totals).low)} to ${percent(shareOf(totals).high)}%`),
    totalRow("Failed calls", ({ failedCalls, calls }) => `${failedCalls} of ${calls}`),
    totalRow("Turns", ({ turns }) => turns),
    totalRow("Runs cut short", ({ stopped }) => stopped),
    totalRow("Ended unfinished", ({ endedEarly }) => endedEarly),
    totalRow("Files damaged", ({ damagedFiles }) => damagedFiles),
  ]
  return [table.join("\n"), gains.join("\n")].join("\n\n").trimEnd()
}
