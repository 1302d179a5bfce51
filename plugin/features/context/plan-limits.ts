import { OUTPUT_MAX, pointInForce, reservedOf, type CompactionRules } from "./compaction-rules"
import { DEFAULT_COMPACT_AT, withDefaultLimit, type Limit } from "./default-limit"

/** All that is known about one model's window. Sizes are in tokens. */
export interface Facts {
  /** The model's `limit` in the user's config. */
  declared?: Partial<Limit>
  /** The window that the server says it has loaded. */
  loaded?: number
  /** The window named in an overflow error. */
  learned?: number
  catalogue?: Limit
  /** The `compactAt` option. */
  compactAt?: number
  /** The point stored after empty calls. */
  lowered?: number
  /** An estimate of OpenCode's system prompt and tools, which no compaction shrinks. */
  ownPrompt?: number
  /** The size of the session straight after a compaction that failed to bring it under the point. */
  compactedSize?: number
}

export interface Plan {
  /** Where the window comes from. */
  source: "declared" | "server" | "overflow" | "catalogue" | "default"
  window: number
  /** What OpenCode is to be given. Its `output` is the room that compaction keeps free for a reply. */
  limit: Limit
  /** The `max_tokens` to ask for where there is room: no less than OpenCode would by itself. */
  maxReply: number
  /** Where OpenCode then compacts. `Infinity` is never. */
  compactAt: number
  /** What put the point there. `floor` means that it was raised, for compaction to free anything. */
  setBy: "window" | "option" | "lowered" | "floor"
  /** No point leaves room to work in, so there is none: compacting would only loop. */
  tooSmall: boolean
}

/** The least `max_tokens` worth asking for. */
export const MIN_OUTPUT = 1024
/** About what OpenCode 1.x's first request holds, for when there is none to measure. */
export const USUAL_OWN_PROMPT = 8000
/** A summary and one step of work. */
const WORKING_ROOM = 1500
/** `withCompactionPoint` does not reach every point exactly. */
const ROUNDING = 2

/** The limits that follow from the most trusted window. A field that the user declared is never changed. */
export function planLimits(facts: Facts, rules: CompactionRules): Plan {
  const declared = setFields(facts.declared)
  const { source, limit: base, point: usual } = startingPoint(facts, declared, rules)
  const window = base.context
  const stockReply = rules.maxOutput({ ...base, output: facts.declared?.output ?? facts.catalogue?.output ?? 0 })
  const plan = (derived: Limit, setBy: Plan["setBy"], tooSmall = false): Plan => {
    const limit = { ...derived, ...declared }
    const compactAt = pointInForce(limit, rules)
    const maxReply = Math.max(stockReply, rules.maxOutput(limit))
    return { source, window, limit, maxReply, compactAt, setBy, tooSmall }
  }
  if (window === 0 || declared.input) return plan(base, "window")

  // Neither an estimate nor a point of our own is reason enough to overrule the user.
  const floor = Math.max(floorAfterFutileCompaction(facts), source === "declared" ? 0 : leastPoint(facts.ownPrompt))
  const lowered = source === "declared" ? Infinity : (facts.lowered ?? Infinity)
  const chosen = source === "default" ? (facts.compactAt ?? usual) : Math.min(facts.compactAt ?? usual, usual)
  const wanted = Math.min(chosen, lowered)
  const point = Math.max(floor, wanted)
  const setBy = point > wanted ? "floor" : wanted < chosen ? "lowered" : chosen === usual ? "window" : "option"

  if (source === "default") {
    // The window is only a guess, so it must not stand in the way of a later point, or shorten a reply.
    const replyNeeds = rules.fitsMaxTokens ? Math.min(rules.defaultLimit.context, point + 2 * stockReply) : 0
    const context = Math.max(window, point > usual ? 2 * point : 0, replyNeeds)
    return plan(rules.withCompactionPoint({ ...base, context }, point), setBy)
  }
  if (point === rules.compactionPoint(base)) return plan(base, setBy)

  // Above the usual point, the reply gives up some of its share.
  const share = Math.min(proportional(window, undefined, rules).point, facts.compactAt ?? Infinity, lowered)
  const target = point > usual ? Math.max(point, share) : point
  const output = point > usual ? Math.min(base.output, window - margin(window) - target) : base.output
  const limit = rules.withCompactionPoint({ ...base, output: declared.output ?? output }, target)
  const works = output >= Math.min(MIN_OUTPUT, base.output) && rules.compactionPoint(limit) >= floor - ROUNDING
  if (works) return plan(limit, setBy)
  return plan(rules.neverCompacting({ ...base, output: Math.min(base.output, Math.ceil(window / 4)) }), setBy, true)
}

function startingPoint(
  { loaded, learned, catalogue }: Facts,
  declared: Partial<Limit>,
  rules: CompactionRules,
): { source: Plan["source"]; limit: Limit; point: number } {
  const reported = loaded ?? learned
  if (declared.context === undefined && reported) {
    return { source: loaded ? "server" : "overflow", ...proportional(reported, declared.output, rules) }
  }
  const limit = withDefaultLimit({ ...catalogue, ...declared })
  if (declared.context !== undefined) return { source: "declared", limit, point: rules.compactionPoint(limit) }
  if (catalogue) return { source: "catalogue", limit, point: rules.compactionPoint(limit) }
  const point = rules.settings.reserved === undefined ? DEFAULT_COMPACT_AT : rules.compactionPoint(limit)
  return { source: "default", limit, point }
}

/** A quarter of the window for the reply, and a twentieth for the tool results that arrive after OpenCode's check. */
function proportional(
  window: number,
  declared: number | undefined,
  rules: CompactionRules,
): { limit: Limit; point: number } {
  const output = Math.min(Math.ceil(window / 4), declared ?? rules.settings.outputMax ?? OUTPUT_MAX)
  const point = window - Math.max(output + margin(window), reservedOf(window, rules.settings) ?? 0)
  return { limit: { context: window, output: declared ?? output }, point }
}

/** Where a window of this size compacts when nothing else has a say. */
export function usualPoint(window: number): number {
  return window - Math.min(Math.ceil(window / 4), OUTPUT_MAX) - margin(window)
}

/** The part of a window that is left unplanned. */
export function margin(window: number): number {
  return Math.floor(window / 20)
}

/** The lowest point at which a compaction frees room. It may keep recent turns: a quarter of the point, from 2,000 to 8,000 tokens. */
function leastPoint(ownPrompt = 0): number {
  const fixed = ownPrompt + WORKING_ROOM
  return fixed + Math.min(8000, Math.max(2000, Math.ceil(fixed / 3)))
}

function floorAfterFutileCompaction({ compactedSize }: Facts): number {
  return compactedSize ? compactedSize + Math.max(WORKING_ROOM, Math.ceil(compactedSize / 10)) : 0
}

/** `context: 0` means "never compact". Any other zero means nothing. */
function setFields({ context, input, output }: Partial<Limit> = {}): Partial<Limit> {
  return { ...(context !== undefined && { context }), ...(input && { input }), ...(output && { output }) }
}
