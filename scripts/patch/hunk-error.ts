/** A hunk cannot be applied. The message completes "the hunk ...". */
export class HunkError extends Error {}

/** The one match, which `lineOf` locates in the message when there are several. */
export function onlyMatch<Match>(matches: Match[], lineOf: (match: Match) => number): Match {
  const [match, ...others] = matches
  if (match === undefined) throw new HunkError("matches nowhere")
  if (others.length) throw new HunkError(`matches ${matches.length} times (lines ${matches.map(lineOf).join(", ")})`)
  return match
}
