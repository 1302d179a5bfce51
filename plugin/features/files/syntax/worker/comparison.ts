import { commonEnds } from "../../../../runtime/line-diff"
import type { Problem } from "./parser"

/** Tells the problems that a change brings from those that the file had. */
export class Comparison {
  private readonly before: string[]
  private readonly after: string[]
  /** The first line that differs, and the first that is the same again. */
  private readonly start: number
  private readonly end: number
  /** What became of the old problems. */
  private readonly fate: "kept" | "hidden" | "repaired"

  constructor(
    before: string,
    after: string,
    private readonly old: Problem[],
    problems: Problem[],
  ) {
    this.before = before.split("\n")
    this.after = after.split("\n")
    const [head, tail] = commonEnds(this.before, this.after)
    this.start = head + 1
    this.end = this.after.length - tail + 1
    const gone = without(old, this.before, problems, this.after)
    // Most parsers lose sight of the errors that come after a new one.
    const areHidden = gone.every(({ line }) => line > this.before.length - tail + 1)
    this.fate = !gone.length ? "kept" : areHidden ? "hidden" : "repaired"
  }

  /** Of the problems in the changed text, or in another spelling of it, those that make the file worse. */
  newAmong(problems: Problem[]): Problem[] {
    // Repairing one error can uncover others.
    if (this.fate === "repaired") return []
    const added = without(problems, this.after, this.old, this.before)
    return this.fate === "kept" ? added : added.filter((each) => each.line <= this.end && endOf(each) >= this.start)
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
