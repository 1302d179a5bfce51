import type { Conversation, Entry } from "../../features/context/summary/conversation"
import type { StoredMessage } from "./api"

/** The conversation that is being compacted. `messages` are the session's since its last compaction, which comes first. */
export function conversationIn(messages: StoredMessage[]): Conversation {
  const compactions = messages.filter(({ type }) => type === "compaction")
  return {
    isManual: compactions.findLast(({ status }) => status === "running")?.reason === "manual",
    request: messages.findLast(({ type }) => type === "user")?.text,
    priorSummary: compactions.findLast(({ status }) => status === "completed")?.summary,
    entries: messages.flatMap(({ type, text = "", content = [] }): Entry[] => {
      if (type === "user") return [{ from: "user", text }]
      return content.flatMap((part): Entry[] => {
        if (part.type === "text") return [{ from: "assistant", text: part.text ?? "" }]
        return part.name ? [{ from: "call", tool: part.name, input: part.state?.input }] : []
      })
    }),
  }
}
