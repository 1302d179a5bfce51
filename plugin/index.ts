import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import type { Context } from "./hosts/v2/api"

export type { Options } from "./runtime/options"

// Each major loads only its own adapter.
export default {
  id: "toolmend",
  async server(input: PluginInput, options?: unknown): Promise<Hooks> {
    return (await import("./hosts/v1/index")).server(input, options)
  },
  async setup(context: Partial<Context>): Promise<(() => void) | undefined> {
    // 1.x calls this too, with a context that has no tools.
    return context.tool && (await import("./hosts/v2/index")).setup(context as Context)
  },
}
