import { SIDES, type Score, type Side } from "./attempt"

export interface Totals {
  attempts: number
  finished: number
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
    calls: sum((score) => score.calls),
    failedCalls: sum((score) => score.failedCalls),
    turns: sum((score) => score.turns),
    stopped: sum((score) => score.stoppedBy !== undefined),
  }
}

export function progressLine({ side, task, seed, finished, calls, failedCalls, turns, stoppedBy }: Score): string {
  const outcome = (finished ? "finished" : "not finished").padEnd(14)
  const ending = stoppedBy === undefined ? "" : stoppedBy === "error" ? ", ended in an error" : `, out of ${stoppedBy}`
  return `${side.padEnd(10)}seed ${seed}  ${task.padEnd(11)}${outcome}failed calls ${failedCalls}/${calls}, turns ${turns}${ending}`
}

export function summary(scores: Score[]): string {
  const sides = SIDES.map((side) => totalsOf(scores, side))
  const row = (label: string, cells: readonly (string | number)[]) =>
    label.padEnd(16) + cells.map((cell) => String(cell).padStart(12)).join("")
  const totalRow = (label: string, cell: (totals: Totals) => string | number) => row(label, sides.map(cell))
  return [
    row("", SIDES),
    totalRow("Tasks finished", ({ finished, attempts }) => `${finished} of ${attempts}`),
    totalRow("Failed calls", ({ failedCalls, calls }) => `${failedCalls} of ${calls}`),
    totalRow("Turns", ({ turns }) => turns),
    totalRow("Runs cut short", ({ stopped }) => stopped),
  ].join("\n")
}
