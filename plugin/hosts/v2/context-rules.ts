import {
  OUTPUT_MAX,
  reservedOf,
  settingsIn,
  type CompactionRules,
  type CompactionSettings,
} from "../../features/context/compaction-rules"
import type { Limit } from "../../features/context/default-limit"

/** The window that 2.x assumes for a model that nobody has described. */
export const ASSUMED_CONTEXT = 200_000
const RESERVE = 16_000
const RESERVE_SHARE = 0.15
const PERCENTAGE = /^[1-9]\d?(?:\.\d+)?%$/

/** The settings in the user's configs. `reserved` is the older name of `buffer`. */
export function v2Settings(configs: unknown[]): CompactionSettings {
  const isReserve = (value: unknown): value is number | string =>
    typeof value === "number" || (typeof value === "string" && PERCENTAGE.test(value))
  return settingsIn(configs, ({ buffer, reserved }) => [buffer, reserved].find(isReserve))
}

/** The formulas of OpenCode 2.x. */
export class V2Rules implements CompactionRules {
  readonly providersKey = "providers"
  readonly defaultLimit: Limit = { context: ASSUMED_CONTEXT, output: OUTPUT_MAX }
  readonly fitsMaxTokens = true
  readonly estimatesUsage = true
  readonly shortensSummaryRequest = true
  readonly compactsAfterAnswer = false
  readonly requiresSummaryHeading = true
  readonly compactionsPerOverflow = 1

  constructor(public settings: CompactionSettings = {}) {}

  compactionPoint(limit: Limit): number {
    const window = Math.min(limit.input || Infinity, limit.context || Infinity)
    if (window === Infinity) return Infinity
    const reserved = reservedOf(window, this.settings)
    if (reserved !== undefined && reserved < window) return window - reserved
    return window - Math.max(Math.floor(window * RESERVE_SHARE), window >= 2 * RESERVE ? RESERVE : 0)
  }

  /** The formula has several pieces and a step, so this tries the inverse of each piece and takes the closest. */
  withCompactionPoint(limit: Limit, point: number): Limit {
    const { reserved = 0 } = this.settings
    const inverses = [
      point,
      point + RESERVE,
      Math.floor(point / (1 - RESERVE_SHARE)),
      2 * RESERVE - 1,
      typeof reserved === "string" ? Math.floor(point / (1 - parseFloat(reserved) / 100)) : point + reserved,
    ]
    return inverses
      .filter((input) => input > 0)
      .map((input) => ({ ...limit, input: Math.min(input, limit.context) }))
      .filter((candidate) => this.compactionPoint(candidate) <= point)
      .reduce((best, candidate) => (this.compactionPoint(candidate) > this.compactionPoint(best) ? candidate : best))
  }

  neverCompacting({ output }: Limit): Limit {
    return { context: 0, output }
  }

  maxOutput({ output }: Limit): number {
    return output || OUTPUT_MAX
  }
}
