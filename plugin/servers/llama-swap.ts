import { asWindow, field, modelCards, rows, type Get, type Reader } from "./reader"

/** llama-swap starts a model to answer any question about it, so only one that is running is asked. */
export const llamaSwap: Reader = async (get, model) => {
  const cards = await modelCards(get)
  if (!cards.some((each) => each.owned_by === "llama-swap")) return undefined
  const card = cards.find((each) => each.id === model || [own(each, "aliases")].flat().includes(model))
  const id = [own(card, "modelID"), card?.id].find((each) => typeof each === "string") ?? model

  // The list also calls a model loaded while it is being stopped, when a question would start it again.
  const running = rows(await get("/running"), "running")
  const isReady = running
    ? running.some((each) => each.model === id && each.state === "ready")
    : field(card, "status", "value") === "loaded"
  const loaded = isReady ? await askUpstream(get, id) : undefined
  return { server: "llama-swap", window: loaded ?? asWindow(card?.context_length) }
}

function own(card: unknown, name: string): unknown {
  return field(card, "meta", "llamaswap", name)
}

async function askUpstream(get: Get, model: string): Promise<number | undefined> {
  const windowOf = (props: unknown) => asWindow(field(props, "default_generation_settings", "n_ctx"))
  const upstream = `/upstream/${model.split("/").map(encodeURIComponent).join("/")}`
  return (
    windowOf(await get("/props", { query: { model } })) ??
    // Older releases have only this path.
    windowOf(await get(`${upstream}/props`)) ??
    asWindow(rows(await get(`${upstream}/v1/models`), "data")?.[0]?.max_model_len)
  )
}
