import { isRecord } from "../../runtime/json-schema"
import type { Limit } from "./default-limit"

/** What, beside a model's limits, decides where OpenCode compacts. */
export interface CompactionRules {
  major: 1 | 2
  /** `compaction.auto` */
  auto?: boolean
  /** `compaction.reserved` on 1.x. `compaction.buffer` on 2.x, where it may be a percentage. */
  reserved?: number | string
  /** `OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX`, on 1.x. */
  outputMax?: number
}

export const OUTPUT_MAX = 32_000
/** What 2.x gives a model that nobody knows. */
export const V2_ASSUMED_CONTEXT = 200_000
const PERCENTAGE = /^[1-9]\d?(?:\.\d+)?%$/
const V1_RESERVE = 20_000
const V2_RESERVE = 16_000
const V2_RESERVE_SHARE = 0.15

/** `configs` are the user's, in the order in which OpenCode merges them. Values that it rejects are left out. */
export function compactionRules(major: 1 | 2, configs: unknown[]): CompactionRules {
  const rules: CompactionRules = { major }
  for (const config of configs) {
    if (!isRecord(config) || !isRecord(config.compaction)) continue
    const { auto, buffer, reserved } = config.compaction
    const isShare = (value: unknown): value is string => major === 2 && PERCENTAGE.test(String(value))
    const kept = [major === 2 && buffer, reserved].find((each) => typeof each === "number" || isShare(each))
    if (typeof auto === "boolean") rules.auto = auto
    rules.reserved = kept ?? rules.reserved
  }
  if (major === 2) return rules
  const { OPENCODE_DISABLE_AUTOCOMPACT: off = "", OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX: outputMax } = process.env
  return { ...rules, ...(/^(?:1|true)$/i.test(off) && { auto: false }), outputMax: Number(outputMax) || undefined }
}

/** The token count at which OpenCode compacts a session, or `Infinity` if it never does. */
export function compactionPoint(limit: Limit, rules: CompactionRules): number {
  if (rules.auto === false) return Infinity
  if (rules.major === 1) {
    if (!limit.context) return Infinity
    return Math.max(0, limit.input ? limit.input - v1Reserve(limit, rules) : limit.context - maxOutput(limit, rules))
  }
  const window = Math.min(limit.input || Infinity, limit.context || Infinity)
  if (window === Infinity) return Infinity
  const reserved = reservedOf(window, rules)
  if (reserved !== undefined && reserved < window) return window - reserved
  return window - Math.max(Math.floor(window * V2_RESERVE_SHARE), window >= 2 * V2_RESERVE ? V2_RESERVE : 0)
}

/** `limit` with the `input` that makes OpenCode compact at `point`, or as little before it as 2.x allows. */
export function withCompactionPoint(limit: Limit, point: number, rules: CompactionRules): Limit {
  if (rules.major === 1) return { ...limit, input: point + v1Reserve(limit, rules) }
  // 2.x's formula has several pieces and a step, so try the inverse of each.
  const inverses = [
    point,
    point + V2_RESERVE,
    Math.floor(point / (1 - V2_RESERVE_SHARE)),
    2 * V2_RESERVE - 1,
    typeof rules.reserved === "string"
      ? Math.floor(point / (1 - parseFloat(rules.reserved) / 100))
      : point + (rules.reserved ?? 0),
  ]
  const pointOf = (candidate: Limit) => compactionPoint(candidate, { ...rules, auto: true })
  return inverses
    .filter((input) => input > 0)
    .map((input) => ({ ...limit, input: Math.min(input, limit.context) }))
    .filter((candidate) => pointOf(candidate) <= point)
    .reduce((best, candidate) => (pointOf(candidate) > pointOf(best) ? candidate : best))
}

/** The tokens that the user asked to keep free in a window, if they did. */
export function reservedOf(window: number, { reserved }: CompactionRules): number | undefined {
  return typeof reserved === "string" ? Math.round((window * parseFloat(reserved)) / 100) : reserved
}

/** The `max_tokens` that OpenCode asks for. */
export function maxOutput({ output }: Limit, { major, outputMax = OUTPUT_MAX }: CompactionRules): number {
  return (major === 1 ? Math.min(output, outputMax) : output) || outputMax
}

function v1Reserve(limit: Limit, rules: CompactionRules): number {
  return reservedOf(limit.context, rules) ?? Math.min(V1_RESERVE, maxOutput(limit, rules))
}
