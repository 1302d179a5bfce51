/** Helpers for reading a server's JSON answers, which may hold anything. */
import { isRecord } from "../runtime/json-schema"
import type { Get } from "./server"

const MIN_WINDOW = 256
const MAX_WINDOW = 100_000_000

/** `value`, if it can be the size of a window. */
export function asWindow(value: unknown): number | undefined {
  return typeof value === "number" && Number.isInteger(value) && value >= MIN_WINDOW && value <= MAX_WINDOW
    ? value
    : undefined
}

export function smallestWindow(sizes: unknown[]): number | undefined {
  return asWindow(Math.min(...sizes.flatMap((size) => asWindow(size) ?? [])))
}

/** The entries of `/v1/models`. */
export async function modelCards(get: Get): Promise<Record<string, unknown>[]> {
  return rows(await get("/models", { api: true }), "data") ?? []
}

/**
 * The model's entry in `/v1/models`. A list of one counts whatever its name, because llama.cpp and SGLang serve their
 * one model under any name. llama-swap's entries are left to its own reader, since they only repeat its config.
 */
export async function cardOf(get: Get, model: string): Promise<Record<string, unknown> | undefined> {
  const cards = await modelCards(get)
  const card = cards.find(({ id }) => id === model) ?? (cards.length === 1 ? cards[0] : undefined)
  return card?.owned_by === "llama-swap" ? undefined : card
}

export function field(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value)
}

/** The objects in the list under `key`, or `undefined` if there is no such list. */
export function rows(value: unknown, key: string): Record<string, unknown>[] | undefined {
  const list = field(value, key)
  return Array.isArray(list) ? list.filter(isRecord) : undefined
}
