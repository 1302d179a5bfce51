import type { Overflow } from "../../servers/overflow-errors"
import type { ServerProbe } from "./server-probe"
import type { ServerKind } from "../../servers/reader"

/** These repeat what a config or a table says, so the server behind them knows better. */
const PROXIES: (ServerKind | undefined)[] = ["litellm", "llama-swap", "proxy"]
/** These take any `max_tokens`, and end the reply when the window is full. llama-swap mostly runs llama.cpp. */
const LENIENT: (ServerKind | undefined)[] = ["llama.cpp", "lmstudio", "ollama", "llama-swap"]

/** What one server has shown of a model's window: by its answers, its refusals and the prompts that it took. */
export class KnownWindow {
  /** The window named in an overflow error. */
  learned: number | undefined
  /** A window that the server gave, and then took a larger prompt than. */
  private exceeded: number | undefined
  private countsOutput = false

  constructor(readonly probe?: ServerProbe) {}

  /** The window that the server gives, unless that has proved wrong. */
  get loaded(): number | undefined {
    const { server, window } = this.probe ?? {}
    if (!window || !PROXIES.includes(server)) return window
    return (this.learned ?? window) < window || this.exceeded === window ? undefined : window
  }

  get size(): number | undefined {
    return this.loaded ?? this.learned
  }

  /** Whether the server may refuse a `max_tokens` that does not fit beside the prompt. */
  get isStrict(): boolean {
    return this.countsOutput || !LENIENT.includes(this.probe?.server)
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
