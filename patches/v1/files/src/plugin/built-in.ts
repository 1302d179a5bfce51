import type { Plugin } from "@opencode-ai/plugin"
import { mountBuiltIn, type Feature } from "../toolmend/hosts/v1/mount"

/** A plugin that is loaded even when the default ones are disabled, and whose failure to load stops nothing. */
export function builtIn(name: string, feature: Feature): Plugin {
  return (input) =>
    mountBuiltIn(input, feature).catch((error: unknown) => {
      const message = `failed to load ${name}: ${String(error)}`
      // Not awaited: the server may itself be waiting for the plugins.
      input.client.app.log({ body: { service: "toolmend", level: "error", message } }).catch(() => {})
      return {}
    })
}
