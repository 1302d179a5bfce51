import { asWindow, cardOf, modelCards } from "./read-json"
import type { Server, WindowReader } from "./server"

/** Reads `max_model_len` from the list of models, if the entry's owner passes `isOwner`. */
export function maxModelLength(isOwner: (owner: unknown) => boolean): WindowReader {
  return async (get, model) => {
    const card = await cardOf(get, model)
    if (!card || !isOwner(card.owned_by)) return undefined
    // A LoRA adapter has the window of its base model.
    const base = (await modelCards(get)).find(({ id }) => id === card.parent)
    const window = asWindow(card.max_model_len) ?? asWindow(base?.max_model_len)
    return window ? { window } : undefined
  }
}

export const vllm: Server = {
  kind: "vllm",
  // Servers that are built on vLLM put their own name in `owned_by`.
  readers: [maxModelLength((owner) => owner !== "sglang")],
  errors: {
    overflow: [/context length is only \d/i],
    rejections: [
      {
        kind: "no-tools",
        wording: /requires --enable-auto-tool-choice/i,
        advice:
          "The server has tool calls turned off. Restart vLLM with --enable-auto-tool-choice and the model's --tool-call-parser.",
      },
    ],
  },
  advice: {
    enlargeWindow: (size) => `Restart vLLM with --max-model-len ${size}.`,
    parseCalls: "Start vLLM with --enable-auto-tool-choice and the model's --tool-call-parser.",
  },
}
