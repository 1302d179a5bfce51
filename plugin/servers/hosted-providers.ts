/** Providers that a catalogue lists, but that users run themselves. */
export const SELF_RUN = ["lmstudio", "ollama", "vllm", "sglang", "litellm", "llama.cpp", "llamacpp", "atomic-chat"]

/** Loopback, the private ranges, and 100.64.0.0/10, from which Tailscale gives out addresses. */
const PRIVATE_ADDRESS =
  /^(?:127|10|0|192\.168|172\.(?:1[6-9]|2\d|3[01])|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))(?:\.\d+)+$|^\[(?:::1\]|f[cd])/
const PRIVATE_NAME = /^[^.:]+$|\.(?:localhost|local|lan|internal|home\.arpa|ts\.net)$/

export interface Listing {
  providerID: string
  /** OpenCode's catalogue has a provider of this name. */
  providerListed: boolean
  /** The catalogue has this model. */
  modelListed: boolean
  /** The address that requests go to, where it is known. */
  baseURL?: string
}

/** Whether a model is served by a hosted provider of the catalogue, which is never asked about its window. */
export function isHosted({ providerID, providerListed, modelListed, baseURL = "" }: Listing): boolean {
  if (!providerListed || SELF_RUN.includes(providerID)) return false
  if (modelListed || !URL.canParse(baseURL)) return true
  // People call their own server `llama` or `openai`, which the catalogue also has.
  return !isPrivateAddress(baseURL)
}

/** Whether a provider's SDK package, on either major, is known to send something other than chat completions. */
export function usesOtherProtocol(sdk: string): boolean {
  return /\/(?:openai|azure|anthropic|google|responses)$/.test(sdk)
}

/** Whether a URL leads to this machine or to the user's own network. */
export function isPrivateAddress(url: unknown): boolean {
  if (typeof url !== "string" || !URL.canParse(url)) return false
  const { hostname } = new URL(url)
  return PRIVATE_ADDRESS.test(hostname) || PRIVATE_NAME.test(hostname)
}
