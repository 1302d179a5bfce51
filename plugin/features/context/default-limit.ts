export interface Limit {
  context: number
  input?: number
  output: number
}

const CONTEXT = 128_000
const OUTPUT = 32_000
/** Local models have been seen to lose their tool calls from about 80,000 tokens, whatever their window. */
export const DEFAULT_COMPACT_AT = 60_000
/** OpenCode compacts this far below `input`, or `output` below it if that is less. */
const RESERVE = 20_000

/**
 * Fills in what neither the config nor the catalogue says, because a model with no limit never compacts.
 * `context: 0` is the way to ask for that, and stays. `output: 0` counts as unset.
 */
export function withDefaultLimit(limit: Partial<Limit>): Limit {
  if (limit.context !== undefined) {
    // The usual output reserve would fill a small window, which would then compact after every reply.
    const share = Math.floor(limit.context / 4) || OUTPUT
    return { context: limit.context, input: limit.input, output: limit.output || Math.min(OUTPUT, share) }
  }
  const output = limit.output || OUTPUT
  const input = limit.input || DEFAULT_COMPACT_AT + Math.min(RESERVE, output)
  return { context: Math.max(CONTEXT, input), input, output }
}
