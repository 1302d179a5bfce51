import type { Config } from "@opencode-ai/plugin"
import type { Endpoint } from "../../servers/ask-server"
import { DEFAULT_COMPACT_AT, withDefaultLimit, type Limit } from "../../features/context/default-limit"
import { isHosted } from "../../servers/hosted-providers"
import type { ManagedModel } from "../../features/context/model-window"
import { readStore, saveWindow } from "../../features/context/store"
import type { Runtime } from "../../runtime/runtime"
import { V1Rules, v1Settings } from "./context-rules"

/** OpenCode's own record of a model. A change to its `limit` lasts. */
export interface LiveModel {
  id: string
  providerID: string
  api: { id: string; url?: string; npm: string }
  headers?: Record<string, string>
  limit: Limit
}

export interface LiveProvider {
  env?: string[]
  key?: string
  options?: Record<string, unknown>
}

/** Limits that we put in the config ourselves. OpenCode shares its global config among projects. */
const recalled = new WeakSet<object>()

/**
 * A resumed session is checked before any hook sees its model, so two kinds of window are remembered from the last run.
 * One is a large window, where a built-in default limit would compact too soon. The other is a window in which a
 * compaction was postponed to the next prompt, which may come in another process.
 */
export function recallWindows(config: Config): void {
  const { windows } = readStore()
  for (const [providerID, provider] of Object.entries(config.provider ?? {})) {
    for (const [modelID, model] of Object.entries(provider.models ?? {})) {
      const context = windows[`${providerID}/${modelID}`]
      if (!context || model.limit) continue
      recalled.add((model.limit = withDefaultLimit({ context })))
    }
  }
}

/** `current` gives the record that OpenCode last showed us, which must not have been changed yet. */
export function describeModel(
  runtime: Runtime,
  config: Config,
  provider: LiveProvider,
  current: () => LiveModel,
): ManagedModel {
  const { id: modelID, providerID, api, limit } = current()
  const configured = config.provider?.[providerID]
  const entry = configured?.models?.[modelID]
  // An entry whose `id` names another entry inherits that one's limit.
  const stated = entry?.limit ?? configured?.models?.[entry?.id ?? modelID]?.limit
  const wasRecalled = stated !== undefined && recalled.has(stated)
  const declared: Partial<Limit> | undefined = wasRecalled ? undefined : stated
  const catalogue = wasRecalled || isUnset(limit, declared) ? undefined : { ...limit }
  const hosted = isHosted({
    providerID,
    // Every provider of the catalogue names the variables that may hold its key.
    providerListed: !configured || (Boolean(provider.env?.length) && !configured.env),
    modelListed: !entry || (catalogue !== undefined && declared?.context === undefined),
    baseURL: endpointOf(current(), provider)?.baseURL,
  })

  const rules = new V1Rules(v1Settings([config]))
  let remembered = wasRecalled ? stated.context : undefined
  const apply: ManagedModel["apply"] = (plan, isPostponed) => {
    const limit = plan?.limit ?? { context: 0, output: declared?.output ?? 0 }
    current().limit = isPostponed ? rules.neverCompacting(limit) : limit
    if (plan?.source !== "server" || catalogue || plan.tooSmall || plan.window === remembered) return
    if (!remembered && !isPostponed && plan.compactAt <= DEFAULT_COMPACT_AT) return
    remembered = plan.window
    runtime.guard("context-store", () => saveWindow(`${providerID}/${modelID}`, plan.window))
  }
  return { providerID, modelID, apiID: api.id, declared, catalogue, hosted, rules, apply }
}

/** How the provider's SDK reaches its server, for when we do not see its requests. */
export function endpointOf({ api, headers }: LiveModel, { options = {}, key }: LiveProvider): Endpoint | undefined {
  const address = options.baseURL || api.url
  if (typeof address !== "string" || !URL.canParse(address) || address.includes("${")) return undefined
  const token = options.apiKey ?? key
  const own = { ...(options.headers as Record<string, string> | undefined), ...headers }
  const hasOwnLogin = Object.keys(own).some((name) => name.toLowerCase() === "authorization")
  return {
    // Ollama's own SDK is given the address of its native API.
    baseURL: api.npm.includes("ollama") ? address.replace(/\/api\/?$/, "/v1") : address,
    headers: typeof token === "string" && !hasOwnLogin ? { ...own, authorization: `Bearer ${token}` } : own,
    model: api.id,
    // A sign-in plugin's `fetch` may add a key, or keep things from the server.
    fetch: typeof options.fetch === "function" ? (options.fetch as Endpoint["fetch"]) : undefined,
  }
}

/** A stock build gives a model that nobody knows a limit of 0, and a patched one the default. */
function isUnset(limit: Limit, declared: Partial<Limit> = {}): boolean {
  if (declared.context !== undefined) return false
  const { context, input, output } = withDefaultLimit(declared)
  return limit.context === 0 || (limit.context === context && limit.input === input && limit.output === output)
}
