import { isRecord } from "../runtime/json-schema"

/** A `proxy` is any other server whose list of models states a window. */
export type ServerKind = "llama.cpp" | "lmstudio" | "ollama" | "vllm" | "sglang" | "litellm" | "llama-swap" | "proxy"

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

/** The entries of `/v1/models`. */
export async function modelCards(get: Get): Promise<Record<string, unknown>[]> {
  return rows(await get("/models", { api: true }), "data") ?? []
}

export function field(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value)
}

export function rows(value: unknown, key: string): Record<string, unknown>[] | undefined {
  const list = field(value, key)
  return Array.isArray(list) ? list.filter(isRecord) : undefined
}

export function smallest(sizes: unknown[]): number | undefined {
  return asWindow(Math.min(...sizes.flatMap((size) => asWindow(size) ?? [])))
}
