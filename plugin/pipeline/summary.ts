import type { Deed, Session } from "./session"

/** In the order of the line. */
const WORDS: Record<Deed, [thing: string, done: string]> = {
  repaired: ["call", "repaired"],
  refused: ["call", "refused"],
  recovered: ["stall", "recovered"],
  "loop-stopped": ["loop", "stopped"],
  "file-mended": ["edit", "mended"],
  "file-refused": ["edit", "stopped"],
}

/** One line on what was done since the last one, or nothing if nothing was. */
export function takeSummary({ tally }: Session): string | undefined {
  const parts = Object.entries(WORDS).flatMap(([deed, [thing, done]]) => {
    const count = tally.get(deed as Deed)
    return count ? `${count} ${thing}${count === 1 ? "" : "s"} ${done}` : []
  })
  tally.clear()
  return parts.length ? `toolmend: ${parts.join(", ")}` : undefined
}

/** A subagent's turn is a part of its parent's, and is told with it. */
export function handUp(child: Session, parent: Session): void {
  for (const [deed, count] of child.tally) parent.tally.set(deed, (parent.tally.get(deed) ?? 0) + count)
  child.tally.clear()
}
