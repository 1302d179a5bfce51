import type { Session } from "./session"

/** Something that toolmend did, and that the summary line counts. */
export type Intervention = "repaired" | "refused" | "recovered" | "loop-stopped" | "file-mended" | "file-refused"

/** In the order of the line. */
const WORDS: Record<Intervention, [thing: string, done: string]> = {
  repaired: ["call", "repaired"],
  refused: ["call", "refused"],
  recovered: ["stall", "recovered"],
  "loop-stopped": ["loop", "stopped"],
  "file-mended": ["edit", "mended"],
  "file-refused": ["edit", "stopped"],
}

/** One line on what was done since the last one, or nothing if nothing was. */
export function takeSummary({ tally }: Session): string | undefined {
  const parts = Object.entries(WORDS).flatMap(([intervention, [thing, done]]) => {
    const count = tally.get(intervention as Intervention)
    return count ? `${count} ${thing}${count === 1 ? "" : "s"} ${done}` : []
  })
  tally.clear()
  return parts.length ? `toolmend: ${parts.join(", ")}` : undefined
}

/** A subagent's turn is a part of its parent's, and is told with it. */
export function handUp(child: Session, parent: Session): void {
  for (const [intervention, count] of child.tally)
    parent.tally.set(intervention, (parent.tally.get(intervention) ?? 0) + count)
  child.tally.clear()
}
