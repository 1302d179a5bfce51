/** Reads what the context feature needs from OpenCode's stored messages. */
import type { Hooks } from "@opencode-ai/plugin"
import { USUAL_OWN_PROMPT } from "../../features/context/plan-limits"
import type { Conversation, Entry } from "../../features/context/summary/conversation"
import { tokensIn } from "../../features/context/token-estimates"

type History = Parameters<NonNullable<Hooks["experimental.chat.messages.transform"]>>[1]["messages"]

/** The estimate errs on the large side, because a request that we do not see cannot be sent again. */
const CAUTION = 1.5

/** The size of the prompt that a history will make: the server's last count, and an estimate of what has come since. */
export function promptOf(messages: History): number {
  let bytes = 0
  for (const { info, parts } of messages.toReversed()) {
    const tokens = info.role === "assistant" && !info.summary ? info.tokens : undefined
    const counted = tokens
      ? tokens.input + tokens.cache.read + tokens.cache.write + tokens.output + tokens.reasoning
      : 0
    for (const part of parts) {
      if (part.type === "tool" && part.state.status === "completed") bytes += Buffer.byteLength(part.state.output)
      else if (part.type === "text" && !counted) bytes += Buffer.byteLength(part.text)
    }
    if (counted) return counted + tokensIn(bytes * CAUTION)
  }
  return USUAL_OWN_PROMPT * CAUTION + tokensIn(bytes * CAUTION)
}

/** The conversation that is being compacted. `messages` are all of the session's, up to the request to compact. */
export function conversationIn(messages: History): Conversation {
  const marker = messages.flatMap(({ parts }) => parts).findLast((part) => part.type === "compaction")
  const prior = messages.findLast(({ info }) => info.role === "assistant" && info.summary && info.finish && !info.error)
  const recent = messages.slice(prior ? messages.indexOf(prior) + 1 : 0)
  const request = messages.findLast((message) => message.info.role === "user" && textOf(message))
  return {
    isManual: marker?.auto === false,
    request: request && textOf(request),
    priorSummary: prior && textOf(prior),
    entries: recent.flatMap((message): Entry[] => [
      { from: message.info.role, text: textOf(message) },
      ...message.parts.flatMap((part): Entry[] =>
        part.type === "tool" ? [{ from: "call", tool: part.tool, input: part.state.input }] : [],
      ),
    ]),
  }
}

/** Whether the model's answer is the last message before the request to compact, so that nothing is left to go on with. */
export function endsInAnswer(messages: History): boolean {
  const last = messages.findLast(({ parts }) => !parts.some(({ type }) => type === "compaction"))
  if (last?.info.role !== "assistant" || last.info.summary) return false
  return last.info.finish === "stop" && !last.parts.some(({ type }) => type === "tool")
}

/** What the user or the model wrote. Synthetic parts are OpenCode's: attached files, reminders, "Continue". */
function textOf({ parts }: History[number]): string {
  return parts.flatMap((part) => (part.type === "text" && !part.synthetic && !part.ignored ? part.text : [])).join("\n")
}
