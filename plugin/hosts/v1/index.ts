import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import { mountPlugin } from "./mount"

export function server(input: PluginInput, options: unknown): Promise<Hooks> {
  return mountPlugin(input, options, [])
}
