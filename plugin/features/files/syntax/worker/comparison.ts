import type { Problem } from "./parser"

/** Tells the problems that a change brings from those that the file had. */
export class Comparison {
  private readonly before: string[]
  private readonly after: string[]
  /** The first line that differs, and the last one in each text. */
  private readonly start: number
  private readonly endBefore: number
  private readonly endAfter: number

  constructor(
    before: string,
    after: string,
    private readonly old: Problem[],
  ) {
    this.before = before.split("\n")
    this.after = after.split("\n")
    const shorter = Math.min(this.before.length, this.after.length)
    let [head, tail] = [0, 0]
    while (head < shorter && this.before[head] === this.after[head]) head++
    while (head + tail < shorter && this.before.at(-1 - tail) === this.after.at(-1 - tail)) tail++
    this.start = head + 1
    this.endBefore = this.before.length - tail
    this.endAfter = this.after.length - tail
  }

  /** Of the changed text's problems, those that make it worse. */
  newAmong(problems: Problem[]): Problem[] {
    const added = without(problems, this.after, this.old, this.before)
    const gone = without(this.old, this.before, problems, this.after)
    if (!gone.length) return added
    // Repairing one error can uncover others. But a new error also hides those after it, from most parsers.
    const areHidden = gone.every(({ line }) => line > this.endBefore + 1)
    return areHidden ? added.filter((each) => each.line <= this.endAfter + 1 && endOf(each) >= this.start) : []
  }

  /** A problem that spans the change is put where the change starts. */
  locate(problem: Problem): { line: number; column?: number } {
    const line = problem.line < this.start && endOf(problem) >= this.start ? this.start : problem.line
    // The end of the file is reported as the line after the last.
    const last = Math.max(1, this.after.length - (this.after.at(-1) ? 0 : 1))
    return line === problem.line && line <= last ? problem : { line: Math.min(line, last) }
  }
}

const endOf = ({ line, endLine = line }: Problem): number => endLine

/** A problem is known by its message and the text of its line, since an edit moves it to another line number. */
function without(problems: Problem[], lines: string[], others: Problem[], otherLines: string[]): Problem[] {
  const keyOf = ({ line, message }: Problem, text: string[]) =>
    `${message?.replace(/\d+/g, "")}\n${text[line - 1]?.trim().slice(0, 200)}`
  const counts = new Map<string, number>()
  for (const key of others.map((each) => keyOf(each, otherLines))) counts.set(key, (counts.get(key) ?? 0) + 1)
  return problems.filter((problem) => {
    const key = keyOf(problem, lines)
    const count = counts.get(key) ?? 0
    counts.set(key, count - 1)
    return count <= 0
  })
}
