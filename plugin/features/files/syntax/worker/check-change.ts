import type { Change, ParseError } from "../protocol"
import { Comparison } from "./comparison"
import type { Parser, Problem } from "./parser"
import { withoutTemplateTags } from "./templates"

/** Each costs a parse. */
const MAX_RESPELLINGS = 30
/** A parser that was wrong this often about one change is not believed about the rest of it. */
const MAX_PARSER_FAULTS = 2
const MAX_MESSAGE_LENGTH = 160

/** The first syntax error that the change brings. A valid file is parsed once. */
export async function checkChange(parser: Parser, change: Change): Promise<ParseError | undefined> {
  const { before = "", after } = change
  const problems = await parser.parse(after, change)
  if (!problems.length) return undefined
  const old = before ? await parser.parse(before, change) : []
  if (old.length && parser.isOtherDialect?.(before)) return undefined
  const comparison = new Comparison(before, after, old, problems)
  const newIn = async (text: string) => comparison.newAmong(await parser.parse(text, change))
  const added = comparison.newAmong(problems)
  if (!added[0]) return undefined

  // A template is in no language until it is rendered. It shows by its tags being what the parser stumbles on.
  const untagged = withoutTemplateTags(after)
  if (untagged !== after && !isSame((await newIn(untagged))[0], added[0])) return undefined

  const problem = await firstThatStays(added, after, newIn, (text, first) => parser.respell?.(text, first, change))
  const understoodBefore = before && !old.length
  if (!problem || (!understoodBefore && parser.isDoubtful?.(problem, after))) return undefined
  const { line, column } = comparison.locate(problem)
  return { line, column, message: problem.message?.replace(/\s+/g, " ").slice(0, MAX_MESSAGE_LENGTH) }
}

/** The first problem that no other spelling of the text removes. In doubt, there is none. */
async function firstThatStays(
  problems: Problem[],
  text: string,
  newIn: (text: string) => Promise<Problem[]>,
  respell: (text: string, problem: Problem) => Iterable<string> | undefined,
): Promise<Problem | undefined> {
  let tries = 0
  for (let faults = 0; problems[0] && faults < MAX_PARSER_FAULTS; faults++) {
    const [first] = problems
    const spelledAs = text
    for (const respelled of respell(text, first) ?? []) {
      if (respelled === text) continue
      if (++tries > MAX_RESPELLINGS) return undefined
      const left = await newIn(respelled)
      if (left[0] && left[0].line <= first.line) continue
      ;[problems, text] = [left, respelled]
      break
    }
    if (text === spelledAs) return first
  }
  return undefined
}

function isSame(a: Problem | undefined, b: Problem): boolean {
  return a?.line === b.line && a.column === b.column && a.message === b.message
}
