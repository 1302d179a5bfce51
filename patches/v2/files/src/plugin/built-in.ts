import type { Context } from "../toolmend/hosts/v2/api.js"
import { mountBuiltIn, type Feature } from "../toolmend/hosts/v2/mount.js"
import { PluginPromise } from "./promise.js"

const features: Feature[] = []

const plugin = PluginPromise.fromPromise({
  id: "opencode.toolmend",
  setup: (context) => mountBuiltIn(context as unknown as Context, features),
})

/**
 * Adds a feature to the one plugin that they all share, and gives a function that puts that plugin ahead of `post`.
 * There it runs where an external one would: after the catalogue, and before the config has its say.
 */
export function builtIn(feature: Feature) {
  features.push(feature)
  return <Plugin>(post: readonly Plugin[]) => [plugin, ...post.filter((each) => each !== plugin)]
}
