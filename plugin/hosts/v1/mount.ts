import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import { stand } from "../../runtime/election"
import { createRuntime, logStart, type Runtime } from "../../runtime/runtime"
import { loadSettings } from "../../runtime/settings"
import { FetchPipeline } from "./fetch-pipeline"
import { Screen } from "./screen"
import { summary } from "./summary"

/** One of toolmend's fixes, as OpenCode 1.x hooks. It must do nothing until a hook is called. */
export type Feature = (runtime: Runtime, input: PluginInput, pipeline: FetchPipeline) => Hooks

type Hook = (...args: unknown[]) => Promise<void>

interface Copy {
  runtime: Runtime
  pipeline: FetchPipeline
  leads: () => boolean
  ownHooks: Hooks[]
}

/** The plugin's entry: all its features as one set of hooks. */
export async function mountPlugin(input: PluginInput, options: unknown, features: Feature[]): Promise<Hooks> {
  const { runtime, pipeline, ownHooks, leads } = await start(input, "plugin", options)
  return combine([...ownHooks, ...features.map((feature) => feature(runtime, input, pipeline))], leads)
}

const builtIn = new WeakMap<object, Copy>()

/** A patch's entry. Patches can be applied one by one, and those that are present act as one copy. */
export async function mountBuiltIn(input: PluginInput, feature: Feature): Promise<Hooks> {
  const started = builtIn.get(input.client)
  const copy = started ?? (await start(input, "patch", undefined))
  builtIn.set(input.client, copy)
  return combine([...(started ? [] : copy.ownHooks), feature(copy.runtime, input, copy.pipeline)], copy.leads)
}

async function start(input: PluginInput, via: "plugin" | "patch", options: unknown): Promise<Copy> {
  const resolved = await loadSettings([input.worktree, input.directory], options)
  const { settings, complaints } = resolved
  const screen = new Screen(input.client)
  const runtime = createRuntime(settings, (message) => screen.warn(message))
  const pipeline = new FetchPipeline(runtime)
  const startUp: Hooks = {
    config: async () => logStart(runtime, via, resolved),
    // Any sooner, and the session's screen is drawn over the toast.
    "chat.params": async ({ sessionID }) => {
      if (complaints.length) runtime.notify(complaints.join("\n"), { sessionID, once: "options" })
    },
  }
  const ownHooks = [startUp, pipeline.hooks, summary(runtime, screen, pipeline)]
  return { runtime, pipeline, ownHooks, leads: stand(input.client, via, options) }
}

/** Runs the hooks of one name in order. The first starts before any await, so that its changes reach the history. */
function combine(sets: Hooks[], leads: () => boolean): Hooks {
  const byName = new Map<string, Hook[]>()
  for (const [name, hook] of sets.flatMap((set) => Object.entries(set as Record<string, Hook>))) {
    byName.set(name, [...(byName.get(name) ?? []), hook])
  }
  const inOrder =
    (hooks: Hook[]): Hook =>
    async (...args) => {
      if (leads()) for (const hook of hooks) await hook(...args)
    }
  return Object.fromEntries([...byName].map(([name, hooks]) => [name, inOrder(hooks)]))
}
