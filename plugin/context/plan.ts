import { compactionPoint, OUTPUT_MAX, reservedOf, withCompactionPoint, type CompactionRules } from "./compaction-point"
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
  /** The size at which compaction was seen to leave a session, when that was not under the point. */
  stalledAt?: number
}

export interface Plan {
  /** Where the window comes from. */
  source: "declared" | "server" | "overflow" | "catalogue" | "default"
  window: number
  /** What OpenCode is to be given. */
  limit: Limit
  /** Where OpenCode then compacts. `Infinity` is never. */
  compactAt: number
  /** What put the point there. `floor` means that it was raised, for compaction to free anything. */
  setBy: "window" | "option" | "lowered" | "floor"
  /** No point leaves room to work in, so there is none: compacting would only loop. */
  tooSmall: boolean
}

/** The least `max_tokens` worth asking for. */
export const MIN_OUTPUT = 1024
/** A summary and one step of work. */
const WORKING_ROOM = 1500
/** 1.x compacts by `input` alone when it is set, so the real `context` can stay on display. */
const NEVER = 1_000_000_000

/** The limits that follow from the most trusted window. A field that the user declared is never changed. */
export function planLimits(facts: Facts, rules: CompactionRules): Plan {
  const declared = setFields(facts.declared)
  const { source, limit: base, point: usual } = startingPoint(facts, declared, { ...rules, auto: true })
  const window = base.context
  const plan = (limit: Limit, setBy: Plan["setBy"], tooSmall = false): Plan => {
    const final = { ...limit, ...declared }
    return { source, window, limit: final, compactAt: compactionPoint(final, rules), setBy, tooSmall }
  }
  if (window === 0 || declared.input) return plan(base, "window")

  // An estimate is not reason enough to overrule the user.
  const floor = source === "declared" ? stalledFloor(facts) : Math.max(stalledFloor(facts), leastPoint(facts.ownPrompt))
  const wanted = Math.min(facts.compactAt ?? usual, source === "default" ? Infinity : usual)
  const lowered = source === "declared" ? Infinity : (facts.lowered ?? Infinity)
  const point = Math.max(floor, Math.min(wanted, lowered))
  const setBy =
    point > Math.min(wanted, lowered) ? "floor" : point < wanted ? "lowered" : point === usual ? "window" : "option"

  if (source === "default") {
    const context = Math.max(window, point === usual ? 0 : 2 * point)
    return plan(withCompactionPoint({ ...base, context }, point, rules), setBy)
  }
  if (point === compactionPoint(base, { ...rules, auto: true })) return plan(base, setBy)
  if (point <= usual) return plan(withCompactionPoint(base, point, rules), setBy)

  // The floor is above the usual point: the reply gives up some of its share, and a catalogue's excess goes.
  const raised = Math.max(
    point,
    Math.min(proportional(window, undefined, rules).point, facts.compactAt ?? Infinity, lowered),
  )
  const output = Math.min(base.output, window - margin(window) - raised)
  const limit = withCompactionPoint({ ...base, output: declared.output ?? output }, raised, rules)
  if (output >= Math.min(MIN_OUTPUT, base.output)) return plan(limit, setBy)
  const small = Math.min(base.output, Math.ceil(window / 4))
  return plan(
    rules.major === 1 ? { context: window, input: NEVER, output: small } : { context: 0, output: small },
    setBy,
    true,
  )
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
  if (declared.context !== undefined) return { source: "declared", limit, point: compactionPoint(limit, rules) }
  if (catalogue) return { source: "catalogue", limit, point: compactionPoint(limit, rules) }
  const point = rules.reserved === undefined ? DEFAULT_COMPACT_AT : compactionPoint(limit, rules)
  return { source: "default", limit, point }
}

/** A quarter of the window for the reply, and a twentieth for the tool results that arrive after OpenCode's check. */
function proportional(
  window: number,
  declared: number | undefined,
  rules: CompactionRules,
): { limit: Limit; point: number } {
  const output = Math.min(Math.ceil(window / 4), declared ?? rules.outputMax ?? OUTPUT_MAX)
  const point = window - Math.max(output + margin(window), reservedOf(window, rules) ?? 0)
  return { limit: { context: window, output: declared ?? output }, point }
}

/** The part of a window that is left unplanned. */
export function margin(window: number): number {
  return Math.floor(window / 20)
}

/** 1.x keeps recent turns whole through a compaction: a quarter of the point, from 2,000 to 8,000 tokens. */
function leastPoint(ownPrompt = 0): number {
  const fixed = ownPrompt + WORKING_ROOM
  return fixed + Math.min(8000, Math.max(2000, Math.ceil(fixed / 3)))
}

function stalledFloor({ stalledAt }: Facts): number {
  return stalledAt ? stalledAt + Math.max(WORKING_ROOM, Math.ceil(stalledAt / 10)) : 0
}

/** `context: 0` means "never compact". Any other zero means nothing. */
function setFields({ context, input, output }: Partial<Limit> = {}): Partial<Limit> {
  return { ...(context !== undefined && { context }), ...(input && { input }), ...(output && { output }) }
}
