import { fitStoredResult } from "../../features/context/results/fit-stored-result"
import { SessionUsage } from "../../features/context/session-usage"
import { isRecord } from "../../runtime/json-schema"
import type { Feature } from "./mount"

/** After this hook, 2.x itself truncates a result to this many bytes. */
const MAX_RESULT_BYTES = 51_200

/** 2.x counts new results when it decides to compact, before any request holds them. So they are cut as they arrive. */
export const fitResults: Feature = async (runtime, { tool }, pipeline) => {
  await tool.hook(
    "execute.after",
    runtime.safely("context", async (event) => {
      const call = pipeline.call(event.sessionID, event.id, event.tool)
      const window = call.session.slot(SessionUsage).model
      if (!window) return
      const parts = event.status === "completed" ? partsOf(event.result) : [textPart(event.error.message)]
      const text = parts.flatMap((part) => (isText(part) ? part.text : [])).join("\n")
      const cut = await fitStoredResult(window, call, text, Math.min(text.length, MAX_RESULT_BYTES) / 4)
      if (cut === undefined) return
      if (event.status === "error") event.error.message = cut
      else event.result = { ...event.result, content: [textPart(cut), ...parts.filter((part) => !isText(part))] }
    }),
  )
}

/** A result with no `content` reaches the model as its `output`. */
function partsOf({ content, output }: { content?: unknown; output?: unknown }): unknown[] {
  if (Array.isArray(content) && content.length > 0) return content
  const value = typeof content === "string" ? content : (output ?? "")
  return [textPart(typeof value === "string" ? value : JSON.stringify(value))]
}

function textPart(text: string): { type: "text"; text: string } {
  return { type: "text", text }
}

function isText(part: unknown): part is { text: string } {
  return isRecord(part) && part.type === "text" && typeof part.text === "string"
}
