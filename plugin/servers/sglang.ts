import type { Server } from "./server"
import { maxModelLength } from "./vllm"

export const sglang: Server = {
  kind: "sglang",
  readers: [maxModelLength((owner) => owner === "sglang")],
  // It lists the configured length, but refuses a prompt that exceeds its cache pool, which can be smaller.
  traits: { statesUncheckedWindow: true },
  advice: {
    enlargeWindow: (size) =>
      `Restart SGLang with --context-length ${size}, and enough memory for max_total_num_tokens to reach that.`,
    parseCalls: "Start SGLang with the model's --tool-call-parser.",
  },
}
