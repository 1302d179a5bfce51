import { withoutThought } from "../calls/text/thoughts"
import type { End, Event, Failure, Finish } from "../../pipeline/wire/events"
import { announcesStep } from "./announced-step"
import { mayBeParserError } from "../../servers/parser-errors"

export type Stall = "empty" | "reasoning-only" | "announced" | "broken-call" | "parser-error" | "repetition"

/** What each kind of stall is called, to the model and to the user. */
export const STALLS: Record<Stall, { model: string; user: string }> = {
  empty: { model: "Your reply was empty.", user: "was empty" },
  "reasoning-only": {
    model: "Your reply held only reasoning, with no tool call and no answer. Keep your thinking short.",
    user: "held only reasoning",
  },
  announced: {
    model: "You announced a step, but made no tool call, so nothing has been done.",
    user: "announced a step and did not take it",
  },
  "broken-call": {
    model:
      "Nothing was run: your tool call was incomplete, in the wrong format, or looked like an example. " +
      "If you meant it to run, send it with no text around it, and less at a time if it was long.",
    user: "held a tool call that could not be read",
  },
  "parser-error": {
    model:
      "The server could not parse your tool call, so nothing was run. Keep to the exact format, with short arguments.",
    user: "held a tool call that the server could not parse",
  },
  repetition: { model: "Your reply kept repeating itself, and was stopped.", user: "kept repeating itself" },
}

/** Dots and a template's tokens say nothing. */
const BLANK = /^(?:[\s.…]|<[|｜][\w▁]{1,32}[|｜]>|<\/s>|<end_of_turn>){0,64}$/
const ENDS_A_SENTENCE = /[.:!。：！]\s*$/

/** Listens to one reply, to say at its end whether it was an answer. */
export class StallDetector {
  text = ""
  finish: Finish | undefined
  private hasReasoning = false
  private hasOtherOutput = false

  get isSilent(): boolean {
    return this.text === "" && !this.hasReasoning && !this.hasOtherOutput
  }

  push(event: Event): void {
    if (event.type === "text") this.text += event.text
    else if (event.type === "reasoning") this.hasReasoning = true
    else if (event.type === "finish") this.finish = event
    else if (event.type === "call" || (event.type === "other" && event.isOutput)) this.hasOtherOutput = true
  }

  /** `undefined` for an answer, and in doubt. `earlier` is the stall that this reply was asked again for. */
  end(last: End | Failure, prompt: string, earlier: Stall | undefined): Stall | undefined {
    if (this.hasOtherOutput) return undefined
    if (last.type === "failure") return mayBeParserError(last) ? "parser-error" : undefined
    const reason = this.finish?.reason
    if (reason === "filter" || reason === "failure") return undefined
    if (reason === "repetition") return "repetition"
    if (last.lostCall === "written") return "broken-call"
    const spoken = withoutThought(this.text)
    const said = BLANK.test(spoken.trim()) ? "" : spoken.trim()
    // Some servers name a call at the end of every reply, so prose is believed the second time.
    if (last.lostCall === "named" && (said === "" || earlier !== "broken-call")) return "broken-call"
    if (said === "") return this.hasReasoning || spoken !== this.text ? "reasoning-only" : "empty"
    // Ollama just closes the stream when its parser fails after some output.
    if (!this.finish && last.raw === "" && earlier === undefined) return "broken-call"
    // Prose that hits the limit stops in mid-sentence. Otherwise the server dropped what came next.
    if (reason === "limit") return ENDS_A_SENTENCE.test(said) ? "broken-call" : undefined
    return announcesStep(said, prompt) ? "announced" : undefined
  }
}
