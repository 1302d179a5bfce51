import {
  OUTPUT_MAX,
  reservedOf,
  settingsIn,
  type CompactionRules,
  type CompactionSettings,
} from "../../features/context/compaction-rules"
import type { Limit } from "../../features/context/default-limit"

const MAX_RESERVE = 20_000
/** An `input` that no session reaches. */
const NEVER = 1_000_000_000

/** The settings in the user's configs and environment. */
export function v1Settings(configs: unknown[]): CompactionSettings {
  const settings = settingsIn(configs, ({ reserved }) => (typeof reserved === "number" ? reserved : undefined))
  const { OPENCODE_DISABLE_AUTOCOMPACT: off = "", OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX: outputMax } = process.env
  return { ...settings, ...(/^(?:1|true)$/i.test(off) && { auto: false }), outputMax: Number(outputMax) || undefined }
}

/** The formulas of OpenCode 1.x. */
export class V1Rules implements CompactionRules {
  readonly providersKey = "provider"
  readonly defaultLimit: Limit = { context: 0, output: 0 }
  readonly fitsMaxTokens = false
  readonly estimatesUsage = false
  readonly shortensSummaryRequest = false
  readonly compactsAfterAnswer = true
  readonly requiresSummaryHeading = false
  /** The first compaction replays the user's message and the second drops it. After that, 1.x would go on for ever. */
  readonly compactionsPerOverflow = 2

  constructor(public settings: CompactionSettings = {}) {}

  compactionPoint(limit: Limit): number {
    if (!limit.context || limit.input === NEVER) return Infinity
    return Math.max(0, limit.input ? limit.input - this.reserve(limit) : limit.context - this.maxOutput(limit))
  }

  withCompactionPoint(limit: Limit, point: number): Limit {
    return { ...limit, input: point + this.reserve(limit) }
  }

  /** When `input` is set, 1.x compacts by that alone, so the real `context` can stay on display. */
  neverCompacting({ context, output }: Limit): Limit {
    return { context, input: NEVER, output }
  }

  maxOutput({ output }: Limit): number {
    const { outputMax = OUTPUT_MAX } = this.settings
    return Math.min(output, outputMax) || outputMax
  }

  private reserve(limit: Limit): number {
    return reservedOf(limit.context, this.settings) ?? Math.min(MAX_RESERVE, this.maxOutput(limit))
  }
}
