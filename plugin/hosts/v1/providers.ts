import fs from "node:fs"
import path from "node:path"
import type { Config } from "@opencode-ai/plugin"
import type { Settings } from "../../runtime/options"
import { dataDirectory } from "../../runtime/paths"
import { SELF_RUN } from "../../servers/hosted-providers"

type Provider = NonNullable<Config["provider"]>[string]

const COMPATIBLE_SDK = "@ai-sdk/openai-compatible"
const CATALOGUED_LOCAL_SERVERS = ["lmstudio"]
/** Providers of the catalogue that serve other makers' models as chat completions. */
const MODEL_HOSTS = ["openrouter", "huggingface", "chutes", "fireworks-ai", "nebius", "novita-ai", "nvidia"]
const OPEN_MODELS =
  /qwen|qwq|deepseek|glm|gemma|gpt-oss|llama|mistral|mixtral|devstral|kimi|minimax|nemotron|granite|phi-|hermes|olmo|seed-oss/i

/** Whether a model that needs no entry in the config is an open one. Hosted providers' own models are left alone. */
export function isOpenModel({ providerID, id }: { providerID: string; id: string }, settings: Settings): boolean {
  if (settings.excludeProviders.includes(providerID)) return false
  const servesOpenModelsOnly = SELF_RUN.includes(providerID) || providerID === "ollama-cloud"
  return servesOpenModelsOnly || (MODEL_HOSTS.includes(providerID) && OPEN_MODELS.test(id))
}

export function providersToWrap(config: Config, { includeProviders, excludeProviders }: Settings): string[] {
  const signedIn = oauthProviders()
  const detected = Object.entries(config.provider ?? {})
    .filter(([id, provider]) => isCompatible(id, provider) && !signedIn.includes(id))
    .map(([id]) => id)
  return [...new Set([...detected, ...includeProviders])].filter((id) => !excludeProviders.includes(id))
}

function isCompatible(id: string, provider: Provider): boolean {
  const models = Object.values(provider.models ?? {})
  if (provider.npm === COMPATIBLE_SDK || models.some((model) => model.provider?.npm === COMPATIBLE_SDK)) return true
  // With no SDK named, a provider that OpenCode does not know gets the compatible one.
  const hasAddress = Boolean(provider.options?.baseURL ?? provider.api)
  return provider.npm === undefined && (hasAddress || CATALOGUED_LOCAL_SERVERS.includes(id))
}

/** A sign-in plugin gives these their `fetch` after the config is read, and ours would replace it. */
function oauthProviders(): string[] {
  try {
    const text = fs.readFileSync(path.join(dataDirectory, "auth.json"), "utf8")
    const logins = JSON.parse(text) as Record<string, { type?: string }>
    return Object.keys(logins).filter((id) => logins[id]?.type === "oauth")
  } catch {
    return []
  }
}
