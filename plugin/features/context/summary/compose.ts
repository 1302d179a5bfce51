import { cutMiddle, type Save } from "../results/cut-text"
import { likelyTokens } from "../token-estimates"
import type { Conversation, Entry } from "./conversation"

const REQUEST_HEADING = "## The user's latest request, word for word"
const MAX_INPUT_LENGTH = 200

/**
 * What to add to a summary so that it holds the user's latest request, since a small model's summary often loses or
 * bends it. A request of more than `room` tokens is cut, or the compaction would free nothing.
 */
export function requestSection(conversation: Conversation, summary: string, room: number, save: Save): string {
  const request = conversation.request?.trim()
  // A compaction that the user asked for comes between two tasks, and the request could be taken for a new one.
  if (conversation.isManual || !request || summary.includes(request)) return ""
  return `\n\n${REQUEST_HEADING}\n${cutMiddle(request, { cost: likelyTokens, total: room }, save)}`
}

/** Stands in for a summary when the model writes none: the conversation itself without its results, cut to `room` tokens. */
export function excerptOf({ priorSummary = "", entries }: Conversation, room: number, save: Save): string {
  const [prior = ""] = priorSummary.split(`\n\n${REQUEST_HEADING}\n`)
  const record = [prior, ...entries.map(lineOf)].filter(Boolean).join("\n")
  const excerpt = cutMiddle(record, { cost: likelyTokens, total: room }, save)
  // The heading is one of those that OpenCode's template has, which 2.x insists on.
  return `## Objective\nThis is a record of the conversation so far, without the results of its tool calls.\n\n${excerpt}`
}

function lineOf(entry: Entry): string {
  if (entry.from !== "call") return entry.text && `${entry.from === "user" ? "The user" : "You"} said: ${entry.text}`
  const input = JSON.stringify(entry.input ?? {})
  // The round trip replaces half a character left at the cut, which some servers reject.
  const start = Buffer.from(input.slice(0, MAX_INPUT_LENGTH)).toString()
  const shortened = input.length > MAX_INPUT_LENGTH ? `${start}...` : input
  return `You used ${entry.tool} with ${shortened}`
}
