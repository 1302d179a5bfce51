import { field, modelCards, smallestWindow } from "./read-json"
import type { Server, WindowReader } from "./server"

/** Programs that run a model themselves. A length in their list of models is the one that the model was trained for. */
const RUNS_MODELS = /llama.?cpp|ollama|^library$|lm.?studio|^organization_owner$|kobold|lemonade|localai|mlx|^local$/i
const MODEL_FILE = /\.gguf$/i

const readWindow: WindowReader = async (get, model) => {
  const card = (await modelCards(get)).find(({ id }) => id === model)
  if (!card) return undefined
  const describesFile = MODEL_FILE.test(model) || field(card, "meta", "n_ctx_train") || "loaded_context_length" in card
  if (describesFile || RUNS_MODELS.test(String(card.owned_by))) return undefined
  // `max_context_length` is left out, because it is LM Studio's name for the trained length.
  const window = smallestWindow([
    card.context_length,
    card.context_window,
    field(card, "top_provider", "context_length"),
  ])
  return window ? { window } : undefined
}

/** Any other gateway or hosted API that states a window in its list of models. */
export const proxy: Server = {
  kind: "proxy",
  readers: [readWindow],
  traits: { statesUncheckedWindow: true, isFallback: true },
  advice: { enlargeWindow: (size) => `Use a model that the proxy serves with a context length of ${size} or more.` },
}
