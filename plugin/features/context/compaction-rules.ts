import { isRecord } from "../../runtime/json-schema"
import type { Limit } from "./default-limit"

/** The user's settings that affect compaction. */
export interface CompactionSettings {
  /** `compaction.auto` */
  auto?: boolean
  /** The room to keep free, in tokens or as a percentage of the window. */
  reserved?: number | string
  /** The most that OpenCode asks for as `max_tokens`. */
  outputMax?: number
}

/** How one major of OpenCode turns a model's limit into compactions and `max_tokens`. Each host implements it. */
export interface CompactionRules {
  settings: CompactionSettings
  /** The key of the config that holds the providers. */
  readonly providersKey: "provider" | "providers"
  /** The limit that OpenCode as released gives a model that nobody has described. */
  readonly defaultLimit: Limit
  /** OpenCode shortens `max_tokens` so that it fits the window beside the prompt. */
  readonly fitsMaxTokens: boolean
  /** OpenCode estimates the size of a prompt when the server reports no usage. */
  readonly estimatesUsage: boolean
  /** OpenCode sends less of the conversation when its request for a summary overflows. */
  readonly shortensSummaryRequest: boolean
  /** OpenCode compacts even when the model has just finished its answer, and then tells it to go on. */
  readonly compactsAfterAnswer: boolean
  /** OpenCode fails on a summary that has none of its template's headings. */
  readonly requiresSummaryHeading: boolean
  /** How many compactions in a row can help a step that overflows. */
  readonly compactionsPerOverflow: number

  /** The token count at which OpenCode compacts while `auto` is on, or `Infinity` if it never does. */
  compactionPoint(limit: Limit): number
  /** `limit` with the `input` that makes OpenCode compact at `point`, or as little before it as the formula allows. */
  withCompactionPoint(limit: Limit, point: number): Limit
  /** A limit with the same `output`, under which OpenCode never compacts. */
  neverCompacting(limit: Limit): Limit
  /** The `max_tokens` that OpenCode asks for. */
  maxOutput(limit: Limit): number
}

/** The default of `outputMax`. */
export const OUTPUT_MAX = 32_000

/**
 * Reads `compaction` from the user's configs, which come in the order in which OpenCode merges them. `reservedIn` picks
 * the reserve from one such section, if it holds a value that OpenCode accepts.
 */
export function settingsIn(
  configs: unknown[],
  reservedIn: (section: Record<string, unknown>) => number | string | undefined,
): CompactionSettings {
  const settings: CompactionSettings = {}
  for (const config of configs) {
    if (!isRecord(config) || !isRecord(config.compaction)) continue
    if (typeof config.compaction.auto === "boolean") settings.auto = config.compaction.auto
    settings.reserved = reservedIn(config.compaction) ?? settings.reserved
  }
  return settings
}

/** The token count at which OpenCode compacts under the user's settings, or `Infinity` if it never does. */
export function pointInForce(limit: Limit, rules: CompactionRules): number {
  return rules.settings.auto === false ? Infinity : rules.compactionPoint(limit)
}

/** The tokens that the user asked to keep free in a window, if they did. */
export function reservedOf(window: number, { reserved }: CompactionSettings): number | undefined {
  return typeof reserved === "string" ? Math.round((window * parseFloat(reserved)) / 100) : reserved
}
