import { field, modelCards, smallest, type Reader } from "./reader"

/** Programs that run a model themselves. Beside a model's name they would give the length that it was trained for. */
const RUNS_MODELS = /llama.?cpp|ollama|^library$|lm.?studio|^organization_owner$|kobold|lemonade|localai|mlx|^local$/i
const MODEL_FILE = /\.gguf$/i

/** A gateway or a hosted API that states a window in its list of models. */
export const proxy: Reader = async (get, model) => {
  const card = (await modelCards(get)).find(({ id }) => id === model)
  if (!card) return undefined
  const describesFile = MODEL_FILE.test(model) || field(card, "meta", "n_ctx_train") || "loaded_context_length" in card
  if (describesFile || RUNS_MODELS.test(String(card.owned_by))) return undefined
  // Not `max_context_length`, which is LM Studio's name for the trained length.
  const window = smallest([card.context_length, card.context_window, field(card, "top_provider", "context_length")])
  return window ? { server: "proxy", window } : undefined
}
