import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import { calls } from "./calls"
import { context } from "./context"
import { diagnostics } from "./diagnostics"
import { files } from "./files"
import { mountPlugin } from "./mount"
import { prompt } from "./prompt"
import { smallAgent } from "./small-agent"

export function server(input: PluginInput, options: unknown): Promise<Hooks> {
  return mountPlugin(input, options, [calls, files, context, prompt, smallAgent, diagnostics])
}
