import type { Overflow } from "../../servers/overflow-errors"
import type { ServerProbe } from "./server-probe"

/** What is known of a model's window at one server, from its answers, its errors and the prompts that it accepted. */
export class KnownWindow {
  /** The window named in an overflow error. */
  learned: number | undefined
  /** A stated window that was disproved when the server accepted a larger prompt. */
  private exceeded: number | undefined
  private countsOutput = false

  constructor(readonly probe?: ServerProbe) {}

  /** The window that the server gives, unless that has proved wrong. */
  get loaded(): number | undefined {
    const { traits, window } = this.probe ?? {}
    if (!window || !traits?.statesUncheckedWindow) return window
    return (this.learned ?? window) < window || this.exceeded === window ? undefined : window
  }

  get size(): number | undefined {
    return this.loaded ?? this.learned
  }

  /** Whether the server may refuse a `max_tokens` that does not fit beside the prompt. */
  get isStrict(): boolean {
    return this.countsOutput || !this.probe?.traits.acceptsAnyMaxTokens
  }

  refused({ window, countsOutput }: Overflow): void {
    this.learned = window ?? this.learned
    this.countsOutput ||= countsOutput
  }

  /** The server answered a prompt of this size, so its window is no smaller, whatever it said before. */
  accepted(prompt: number): void {
    if (prompt > (this.probe?.window ?? Infinity)) this.exceeded = this.probe?.window
    if (prompt > (this.learned ?? Infinity)) this.learned = undefined
  }
}
