import type { Change, ParseError } from "../protocol"
import { Comparison } from "./comparison"
import type { Parser, Problem } from "./parser"
import { withoutTemplateTags } from "./templates"

/** Each costs a parse. */
const MAX_RESPELLINGS = 40
const MAX_MESSAGE_LENGTH = 160

/** The first syntax error that the change brings. A valid file is parsed once. */
export async function checkChange(parser: Parser, change: Change): Promise<ParseError | undefined> {
  const { before, after } = change
  const problems = await parser.parse(after, change)
  if (!problems.length) return undefined
  const old = before ? await parser.parse(before, change) : []
  if (before && old.length && parser.isOtherDialect?.(before)) return undefined
  const comparison = new Comparison(before ?? "", after, old)
  const newIn = async (text: string) => comparison.newAmong(await parser.parse(text, change))
  const added = comparison.newAmong(problems)
  const [first] = added
  if (!first) return undefined

  // A template is in no language until it is rendered. It shows by its tags being what the parser stumbles on.
  const untagged = withoutTemplateTags(after)
  if (untagged !== after && !isSame((await newIn(untagged))[0], first)) return undefined

  const [problem] = await afterRespelling(parser, after, added, newIn)
  if (!problem) return undefined
  const { line, column } = comparison.locate(problem)
  return { line, column, message: problem.message?.replace(/\s+/g, " ").slice(0, MAX_MESSAGE_LENGTH) }
}

/** The problems that remain once each respelling that helps has been made. */
async function afterRespelling(
  parser: Parser,
  text: string,
  problems: Problem[],
  newIn: (text: string) => Promise<Problem[]>,
  tries: number = MAX_RESPELLINGS,
): Promise<Problem[]> {
  const [first] = problems
  if (!first) return []
  for (const respelled of parser.respell?.(text, first) ?? []) {
    if (tries-- === 0) break
    const left = await newIn(respelled)
    const helps = left.length < problems.length || (left.length === problems.length && left[0]!.line > first.line)
    if (helps) return afterRespelling(parser, respelled, left, newIn, tries)
  }
  return problems
}

function isSame(a: Problem | undefined, b: Problem): boolean {
  return a?.line === b.line && a.column === b.column && a.message === b.message
}
