import { enlargeAdvice, limitSetting, tokens } from "./advice"
import type { Server } from "../../servers/server"
import type { ManagedModel } from "./model-window"

/** What the user is told about one model. */
export class Notices {
  private readonly name: string
  private readonly context: string
  private readonly input: string

  constructor({ rules, providerID, modelID }: ManagedModel) {
    this.name = `${providerID}/${modelID}`
    this.context = `${limitSetting(rules.providersKey, providerID, modelID)}.context`
    this.input = `${limitSetting(rules.providersKey, providerID, modelID)}.input`
  }

  defaultUsed(point: number): string {
    return (
      `Compacted at ${tokens(point)}, the default, because nothing says what the window of ${this.name} is. ` +
      `To change that, set ${this.context} and limit.output in opencode.json, or toolmend's compactAt option.`
    )
  }

  tooSmall(window: number, needed: number, server: Server | undefined, declared: boolean): string {
    return (
      `${this.name} has a window of ${tokens(window)}, too small to work in: OpenCode needs about ${tokens(needed)} ` +
      `that compacting cannot free. ${enlargeAdvice(server, needed)}${declared ? ` Then raise or remove ${this.context}.` : ""}`
    )
  }

  overDeclared(declared: number, loaded: number): string {
    return (
      `${this.context} says ${tokens(declared)}, but the server has loaded ${tokens(loaded)}, so compaction comes too late. ` +
      `Correct it, or remove the model's limit to have it follow the server.`
    )
  }

  compactionLoop(): string {
    return (
      `Stopped, because ${this.name} is over its compaction point again straight after each compaction. ` +
      `Raise ${this.context} and limit.input, or lower limit.output.`
    )
  }

  summaryReplaced(): string {
    return (
      `${this.name} wrote no usable summary, even when asked again, so the session goes on from an excerpt of the ` +
      `conversation. To have another model write summaries, set the model of the agent "compaction" in opencode.json.`
    )
  }

  lowered(depth: number, point: number): string {
    return (
      `${this.emptyCalls(depth)} Compacting, and from now on at ${tokens(point)}. ` +
      `The point rises again while its calls work. To undo it at once, run: toolmend reset ${this.name}`
    )
  }

  lowerItYourself(depth: number, input: number): string {
    return `${this.emptyCalls(depth)} Run /compact now. To compact before that depth, set ${this.input} to ${input}.`
  }

  compactItYourself(depth: number): string {
    return `${this.emptyCalls(depth)} Automatic compaction is off for it, so run /compact now.`
  }

  private emptyCalls(depth: number): string {
    return `${this.name} sent two empty tool calls in a row at ${tokens(depth)}: the context has probably outgrown it.`
  }
}
