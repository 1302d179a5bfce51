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

/** toolmend's share of finished tasks minus stock's, with its 95% interval. */
export interface Gain {
  estimate: number
  low: number
  high: number
}

const Z_95 = 1.96

/** Agresti and Min's interval for paired proportions, which stays accurate when there are few pairs. */
export function gainOf(scores: Score[]): Gain {
  const finishedOn = (side: Side) =>
    new Set(scores.filter((score) => score.side === side && score.finished).map(({ task, seed }) => `${task} ${seed}`))
  const [stock, toolmend] = [finishedOn("stock"), finishedOn("toolmend")]
  const won = [...toolmend].filter((pair) => !stock.has(pair)).length
  const lost = [...stock].filter((pair) => !toolmend.has(pair)).length
  const pairs = scores.length / SIDES.length
  const padded = pairs + 2
  const centre = (won - lost) / padded
  const margin = (Z_95 * Math.sqrt(won + lost + 1 - (won - lost) ** 2 / padded)) / padded
  return { estimate: (won - lost) / pairs, low: Math.max(centre - margin, -1), high: Math.min(centre + margin, 1) }
}

export function progressLine(score: Score): string {
  const { side, task, seed, finished, damagedFiles, calls, failedCalls, turns, stoppedBy } = score
  const outcome = (finished ? "finished" : "not finished").padEnd(14)
  const ending = stoppedBy === undefined ? "" : stoppedBy === "error" ? ", ended in an error" : `, out of ${stoppedBy}`
  const damage = damagedFiles > 0 ? `, files damaged ${damagedFiles}` : ""
  return `${side.padEnd(10)}seed ${seed}  ${task.padEnd(13)}${outcome}failed calls ${failedCalls}/${calls}, turns ${turns}${ending}${damage}`
}

export function summary(scores: Score[]): string {
  const sides = SIDES.map((side) => totalsOf(scores, side))
  const row = (label: string, cells: readonly (string | number)[]) =>
    label.padEnd(16) + cells.map((cell) => String(cell).padStart(12)).join("")
  const totalRow = (label: string, cell: (totals: Totals) => string | number) => row(label, sides.map(cell))
  const { estimate, low, high } = gainOf(scores)
  const points = (share: number) => `${share > 0 ? "+" : ""}${Math.round(share * 100)}`
  return [
    row("", SIDES),
    totalRow("Tasks finished", ({ finished, attempts }) => `${finished} of ${attempts}`),
    totalRow("Failed calls", ({ failedCalls, calls }) => `${failedCalls} of ${calls}`),
    totalRow("Turns", ({ turns }) => turns),
    totalRow("Runs cut short", ({ stopped }) => stopped),
    totalRow("Ended unfinished", ({ endedEarly }) => endedEarly),
    totalRow("Files damaged", ({ damagedFiles }) => damagedFiles),
    "",
    `Gain in tasks finished: ${points(estimate)} points (95% interval ${points(low)} to ${points(high)})`,
  ].join("\n")
}
