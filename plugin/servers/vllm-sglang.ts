import { asWindow, field, modelCards, type Reader } from "./reader"

export const modelList: Reader = async (get, model) => {
  const cards = await modelCards(get)
  const named = (id: unknown) => cards.find((card) => card.id === id)
  // llama.cpp and SGLang serve their one model under any name.
  const card = named(model) ?? (cards.length === 1 ? cards[0] : undefined)
  if (!card || card.owned_by === "llama-swap") return undefined
  const perSlot = asWindow(field(card, "meta", "n_ctx"))
  if (perSlot) return { server: "llama.cpp", window: card.id === model || !card.status ? perSlot : undefined }
  const window = asWindow(card.max_model_len) ?? asWindow(named(card.parent)?.max_model_len)
  return window ? { server: card.owned_by === "sglang" ? "sglang" : "vllm", window } : undefined
}
