import type { Session } from "./session"

/** Something that toolmend did, and that the summary line counts. */
export type Intervention = "repaired" | "refused" | "recovered" | "loop-stopped" | "file-mended" | "file-refused"

/** How the summary line names each intervention, in the order in which it lists them. */
const WORDS: Record<Intervention, [thing: string, done: string]> = {
  repaired: ["call", "repaired"],
  refused: ["call", "refused"],
  recovered: ["stall", "recovered"],
  "loop-stopped": ["loop", "stopped"],
  "file-mended": ["edit", "repaired"],
  "file-refused": ["edit", "stopped"],
}

let hasMentionedSmallAgent = false

export function hasSummary({ tally, showedCodeOnly }: Session): boolean {
  return tally.size > 0 || showedCodeOnly
}

/** One line on what was done since the last one, or nothing if there is nothing to say. */
export function takeSummary(session: Session): string | undefined {
  const parts = Object.entries(WORDS).flatMap(([intervention, [thing, done]]) => {
    const count = session.tally.get(intervention as Intervention)
    return count ? `${count} ${thing}${count === 1 ? "" : "s"} ${done}` : []
  })
  if (session.showedCodeOnly) {
    const mentions = !hasMentionedSmallAgent && session.agent !== "small"
    parts.push(`no file was changed${mentions ? ". If you wanted a change, try the agent named small." : ""}`)
    hasMentionedSmallAgent ||= mentions
  }
  session.tally.clear()
  session.showedCodeOnly = false
  return parts.length ? `toolmend: ${parts.join(", ")}` : undefined
}

/** Moves a subagent's counts to its parent session, whose summary line reports them. */
export function handUp(child: Session, parent: Session): void {
  for (const [intervention, count] of child.tally)
    parent.tally.set(intervention, (parent.tally.get(intervention) ?? 0) + count)
  child.tally.clear()
}

/** The error with which toolmend ends a turn. */
export function endedTurnMessage(cause: string): string {
  const advice =
    "Try /compact, a smaller step or another model. `toolmend doctor` checks the server's window and chat template."
  return `toolmend ended this turn: ${cause}. ${advice}`
}
