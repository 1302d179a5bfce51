import type { Delta } from "./chat"
import type { WrittenCall } from "../text-calls/parser"
import { TextCallDetector } from "../text-calls/detector"

/** The prose and the reasoning of one reply, each watched for calls written as text. */
export class ReplyText {
  private readonly content = new TextCallDetector()
  private readonly reasoning = new TextCallDetector()
  private hasContent = false
  /** Servers name this field in two ways, and some send both. */
  private reasoningFields: ("reasoning_content" | "reasoning")[] = []

  /** Leaves in `delta` only the text that can be shown now, and says whether that changed it. */
  rewrite(delta: Delta, hasRealCall: boolean): boolean {
    const thought = delta.reasoning_content || delta.reasoning
    const [sentThought, sentText] = [textIn(thought), textIn(delta.content)]
    if (sentThought && this.reasoningFields.length === 0)
      this.reasoningFields = (["reasoning_content", "reasoning"] as const).filter((field) => delta[field])
    this.hasContent ||= sentText.trim() !== ""

    let shownThought = sentThought && this.reasoning.push(sentThought)
    let shownText = sentText && this.content.push(sentText)
    // Reasoning that is followed by anything was only a plan.
    if (hasRealCall || this.hasContent) shownThought += this.reasoning.flush()
    if (hasRealCall) shownText += this.content.flush()

    if (shownThought !== sentThought) for (const field of this.reasoningFields) delta[field] = shownThought
    if (shownText !== sentText) delta.content = shownText
    return shownThought !== sentThought || shownText !== sentText
  }

  /** The last text to show, and the calls that end the reply. */
  end(): { delta: Delta | undefined; calls: WrittenCall[] } {
    const { shown, calls } = (this.hasContent ? this.content : this.reasoning).end()
    return { delta: this.hasContent ? this.delta("", shown) : this.delta(shown, ""), calls }
  }

  /** All that is still held. */
  flush(): Delta | undefined {
    return this.delta(this.reasoning.flush(), this.content.flush())
  }

  private delta(thought: string, text: string): Delta | undefined {
    if (!thought && !text) return undefined
    const fields = thought ? this.reasoningFields.map((field) => [field, thought]) : []
    return { ...(Object.fromEntries(fields) as Delta), ...(text ? { content: text } : {}) }
  }
}

function textIn(value: unknown): string {
  return typeof value === "string" ? value : ""
}
