import type { ServerKind } from "../../servers/reader"

const USEFUL_WINDOW = 32_768

const SETTINGS: Record<ServerKind, (size: number) => string> = {
  "llama.cpp": (size) =>
    `Restart llama-server with --ctx-size ${size} (for each slot, if --parallel divides it among several).`,
  lmstudio: (size) =>
    `In LM Studio, reload the model with Context Length set to ${size}, or run: lms load --context-length ${size}`,
  ollama: (size) =>
    `Restart Ollama with OLLAMA_CONTEXT_LENGTH=${size}, or put "PARAMETER num_ctx ${size}" in the model's Modelfile.`,
  vllm: (size) => `Restart vLLM with --max-model-len ${size}.`,
  sglang: (size) => `Restart SGLang with --context-length ${size}.`,
  litellm: (size) =>
    `Give the server behind LiteLLM a window of ${size}, and set model_info.max_input_tokens to that in LiteLLM's config.`,
  "llama-swap": (size) =>
    `In llama-swap's config, give the model's cmd a window of ${size} (llama-server: --ctx-size).`,
  proxy: (size) => `Use a model that the proxy serves with a context length of ${size} or more.`,
}

/** The setting that gives a server a window that OpenCode can work in. `needed` is what must fit with room to spare. */
export function enlargeAdvice(server: ServerKind | undefined, needed = 0): string {
  const size = Math.max(USEFUL_WINDOW, 2 ** Math.ceil(Math.log2(2 * needed)))
  return server ? SETTINGS[server](size) : `Load the model with a context length of ${size} or more.`
}

/** Where a field of a model's limit stands in the user's config. */
export function limitSetting(major: 1 | 2, providerID: string, modelID: string, field: "context" | "input"): string {
  return `${major === 1 ? "provider" : "providers"}.${providerID}.models.${modelID}.limit.${field}`
}

export function tokens(count: number): string {
  return `${count.toLocaleString("en-US")} tokens`
}
