import type { Config } from "@opencode-ai/plugin"
import type { Settings } from "../../runtime/options"
import { SELF_RUN } from "../../servers/hosted-providers"

type Provider = NonNullable<Config["provider"]>[string]

export interface ModelSource {
  providerID: string
  id: string
  api: { npm: string }
}

const COMPATIBLE_SDK = "@ai-sdk/openai-compatible"
const CHAT_SDKS = [COMPATIBLE_SDK, "@openrouter/ai-sdk-provider"]
const CATALOGUED_LOCAL_SERVERS = ["lmstudio"]
/** Providers of the catalogue that serve other makers' models as chat completions. */
const MODEL_HOSTS = ["openrouter", "huggingface", "chutes", "fireworks-ai", "nebius", "novita-ai", "nvidia"]
const OPEN_MODELS =
  /qwen|qwq|deepseek|glm|gemma|gpt-oss|llama|mistral|mixtral|devstral|kimi|minimax|nemotron|granite|phi-|hermes|olmo|seed-oss/i

/** Whether toolmend reads a model's traffic. Of the providers that need no config entry, it reads only open models. */
export function isCoveredModel(model: ModelSource, config: Config, settings: Settings): boolean {
  if (isCoveredProvider(model.providerID, config, settings)) return true
  return !settings.excludeProviders.includes(model.providerID) && usesChatCompletions(model) && isOpenModel(model)
}

/** Whether toolmend reads the traffic of all of a provider's models. */
export function isCoveredProvider(id: string, config: Config, settings: Settings): boolean {
  if (settings.excludeProviders.includes(id)) return false
  const provider = config.provider?.[id]
  return settings.includeProviders.includes(id) || (provider !== undefined && isCompatible(id, provider))
}

export function usesChatCompletions(model: ModelSource): boolean {
  return CHAT_SDKS.includes(model.api.npm)
}

function isOpenModel({ providerID, id }: ModelSource): boolean {
  const servesOpenModelsOnly = SELF_RUN.includes(providerID) || providerID === "ollama-cloud"
  return servesOpenModelsOnly || (MODEL_HOSTS.includes(providerID) && OPEN_MODELS.test(id))
}

function isCompatible(id: string, provider: Provider): boolean {
  const models = Object.values(provider.models ?? {})
  if (provider.npm === COMPATIBLE_SDK || models.some((model) => model.provider?.npm === COMPATIBLE_SDK)) return true
  // With no SDK named, a provider that OpenCode does not know gets the compatible one.
  const hasAddress = Boolean(provider.options?.baseURL ?? provider.api)
  return provider.npm === undefined && (hasAddress || CATALOGUED_LOCAL_SERVERS.includes(id))
}
