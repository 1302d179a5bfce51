import { isRecord } from "../runtime/json-schema"
import { SHELL_TOOLS } from "./built-in-tools"
import type { Call } from "./wire/events"

/** These say how a command is labelled and how long it may take, and not what it does. */
const INCIDENTAL_KEYS = ["description", "timeout"]

/** A text that is equal for two calls that do the same: the tool, and its arguments in any order. */
export function identityOf(tool: string, args: unknown): string {
  if (!isRecord(args)) return `${tool} ${JSON.stringify(args)}`
  const entries = Object.entries(args).filter(([key]) => !SHELL_TOOLS.has(tool) || !INCIDENTAL_KEYS.includes(key))
  return `${tool} ${JSON.stringify(entries.sort(([a], [b]) => (a < b ? -1 : 1)))}`
}

export function identityOfCall(call: Call): string {
  return identityOf(call.name, argumentsOf(call))
}

/** A call's parsed arguments, or their text if that is not JSON. */
export function argumentsOf(call: Call): unknown {
  try {
    return JSON.parse(call.arguments)
  } catch {
    return call.arguments
  }
}

/** The command of a call to the shell. */
export function commandOf(tool: string, args: unknown): string | undefined {
  return SHELL_TOOLS.has(tool) && isRecord(args) && typeof args.command === "string" ? args.command : undefined
}
