import { isRecord } from "../runtime/json-schema"

export type ServerKind = "llama.cpp" | "lmstudio" | "ollama" | "vllm" | "sglang" | "litellm"

/** A server that was recognised. It has no `window` while the model is not loaded, or if it does not say. */
export interface Reading {
  server: ServerKind
  window?: number
}

/** GETs a path under the server's root (or, with `api`, under its base URL). Anything but JSON gives `undefined`. */
export type Get = (path: string, options?: { api?: boolean; query?: Record<string, string> }) => Promise<unknown>

/** Resolves to `undefined` when the server is of another kind. No reader looks at a trained length. */
export type Reader = (get: Get, model: string) => Promise<Reading | undefined>

const MIN_WINDOW = 256
const MAX_WINDOW = 100_000_000

/** `value`, if it can be the size of a window. */
export function asWindow(value: unknown): number | undefined {
  return typeof value === "number" && Number.isInteger(value) && value >= MIN_WINDOW && value <= MAX_WINDOW
    ? value
    : undefined
}

const llamaProps: Reader = async (get, model) => {
  const size = (props: unknown) => field(props, "default_generation_settings", "n_ctx")
  const own = size(await get("/props"))
  if (typeof own !== "number") return undefined
  // A router has no window of its own, and would load the model to answer unless told not to.
  const loaded = own || size(await get("/props", { query: { model, autoload: "false" } }))
  return { server: "llama.cpp", window: asWindow(loaded) }
}

const modelList: Reader = async (get, model) => {
  const cards = rows(await get("/models", { api: true }), "data")
  const named = (id: unknown) => cards?.find((card) => card.id === id)
  // llama.cpp and SGLang serve their one model under any name.
  const card = named(model) ?? (cards?.length === 1 ? cards[0] : undefined)
  if (!card) return undefined
  const perSlot = asWindow(field(card, "meta", "n_ctx"))
  if (perSlot) return { server: "llama.cpp", window: card.id === model || !card.status ? perSlot : undefined }
  const window = asWindow(card.max_model_len) ?? asWindow(named(card.parent)?.max_model_len)
  return window ? { server: card.owned_by === "sglang" ? "sglang" : "vllm", window } : undefined
}

const lmStudio: Reader = async (get, model) => {
  const models = rows(await get("/api/v1/models"), "models")
  if (models?.some((each) => "loaded_instances" in each)) {
    const instances = (each: unknown) => rows(each, "loaded_instances") ?? []
    const byName = models.flatMap(instances).filter((instance) => instance.id === model)
    const byKey = models.filter((each) => each.key === model || each.selected_variant === model).flatMap(instances)
    const sizes = (byName.length ? byName : byKey).map((instance) => field(instance, "config", "context_length"))
    return { server: "lmstudio", window: smallest(sizes) }
  }
  const older = rows(await get("/api/v0/models"), "data")
  if (!older?.some((each) => "state" in each || "loaded_context_length" in each)) return undefined
  return { server: "lmstudio", window: asWindow(older.find((each) => each.id === model)?.loaded_context_length) }
}

const ollama: Reader = async (get, model) => {
  const running = rows(await get("/api/ps"), "models")
  const tagged = (name: unknown) =>
    String(name)
      .toLowerCase()
      .replace(/:latest$/, "")
  const entry = running?.find((each) => [each.name, each.model].map(tagged).includes(tagged(model)))
  return running && { server: "ollama", window: asWindow(entry?.context_length) }
}

const liteLlm: Reader = async (get, model) => {
  const deployments = rows(await get("/model/info"), "data")
  if (!deployments?.some((each) => "model_name" in each)) return undefined
  // A request may go to any deployment of that name.
  const sizes = deployments
    .filter((each) => each.model_name === model)
    .map((each) => field(each, "model_info", "max_input_tokens"))
  return { server: "litellm", window: smallest(sizes) }
}

export const readers: readonly { servers: ServerKind[]; read: Reader }[] = [
  { servers: ["llama.cpp"], read: llamaProps },
  { servers: ["lmstudio"], read: lmStudio },
  { servers: ["ollama"], read: ollama },
  { servers: ["llama.cpp", "vllm", "sglang"], read: modelList },
  { servers: ["litellm"], read: liteLlm },
]

function field(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value)
}

function rows(value: unknown, key: string): Record<string, unknown>[] | undefined {
  const list = field(value, key)
  return Array.isArray(list) ? list.filter(isRecord) : undefined
}

function smallest(sizes: unknown[]): number | undefined {
  return asWindow(Math.min(...sizes.flatMap((size) => asWindow(size) ?? [])))
}
