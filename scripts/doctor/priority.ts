import type { Finding, FindingId } from "./finding"

/** Problems, the most basic first: nothing else matters while OpenCode cannot start or reach its model. */
const PROBLEMS: FindingId[] = [
  "no-opencode",
  "opencode-fails",
  "bad-config",
  "server-down",
  "window-too-small",
  "compaction-loop",
  "tool-denied",
  "missing-copy",
  "inactive",
  "no-repair",
  "compacts-too-late",
  "no-limit",
]

/** Warnings that switch a protection off. They come before the log's, which go by how often they happened. */
const WARNINGS: FindingId[] = ["repair-off", "compaction-off", "window-was-too-small", "outdated-copy"]

/** The finding whose fix would help most. */
export function mostHelpful(findings: Finding[]): Finding | undefined {
  const rank = ({ level, id }: Finding) => {
    const order = level === "problem" ? PROBLEMS : WARNINGS
    return order.includes(id) ? order.indexOf(id) : order.length
  }
  return findings.toSorted(
    (a, b) => a.level.localeCompare(b.level) || rank(a) - rank(b) || (b.count ?? 0) - (a.count ?? 0),
  )[0]
}
