import { parseArgs } from "node:util"
import { isMainThread } from "node:worker_threads"
import type { PluginInput } from "@opencode-ai/plugin"

const WARNING_MS = 15_000
const LINE_MS = 6000

/**
 * What the user sees of toolmend on 1.x. Nothing is awaited: a toast waits for start-up, which may be waiting for us.
 */
export class Screen {
  private warning = { message: "", until: 0 }

  constructor(private readonly client: PluginInput["client"]) {}

  warn(message: string): void {
    this.warning = { message, until: Date.now() + WARNING_MS }
    this.toastWarning(message)
    this.client.app.log({ body: { service: "toolmend", level: "warn", message } }).catch(() => {})
    if (isHeadless()) process.stderr.write(`toolmend: ${message}\n`)
  }

  /**
   * Shows a line of information. The terminal UI has room for one toast, so the line is added to a warning of ours that
   * is still showing, and is dropped if it would replace OpenCode's error.
   */
  inform(message: string, { afterError }: { afterError: boolean }): void {
    if (isHeadless() && isPlainRun()) process.stderr.write(`${message}\n`)
    else if (afterError) return
    else if (Date.now() < this.warning.until) this.toastWarning(`${this.warning.message}\n\n${message}`)
    else this.client.tui.showToast({ body: { message, variant: "info", duration: LINE_MS } }).catch(() => {})
  }

  private toastWarning(message: string): void {
    const body = { title: "toolmend", message, variant: "warning", duration: WARNING_MS } as const
    this.client.tui.showToast({ body }).catch(() => {})
  }
}

/** The terminal UI runs plugins in a worker and owns the screen. `opencode run` shows no toasts. */
function isHeadless(): boolean {
  return isMainThread && !process.stdin.isRaw
}

/** Whether this is `opencode run` without `--format json`. With it, a script may read stderr along with the JSON. */
function isPlainRun(): boolean {
  const { positionals, values } = parseArgs({ strict: false, options: { format: { type: "string" } } })
  return positionals.includes("run") && values.format !== "json"
}
