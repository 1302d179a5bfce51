/** What a compaction is about to replace, as the host reads it from OpenCode's stored messages. */
export interface Conversation {
  /** The user asked for this compaction. */
  isManual: boolean
  /** What the user last typed. */
  request?: string
  /** The summary of the compaction before. */
  priorSummary?: string
  /** What has been said and called since then, in order. */
  entries: Entry[]
}

export type Entry = { from: "user" | "assistant"; text: string } | { from: "call"; tool: string; input: unknown }

/** The compaction under way in a session. */
export class Compaction {
  /** It is missing if the host could not read the messages. */
  conversation: Conversation | undefined

  /** The user's request stays known when an earlier compaction has taken its message away. */
  started(conversation: Conversation): void {
    this.conversation = { ...conversation, request: conversation.request ?? this.conversation?.request }
  }
}
