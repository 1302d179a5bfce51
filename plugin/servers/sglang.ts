import type { Server } from "./server"
import { maxModelLength } from "./vllm"

export const sglang: Server = {
  kind: "sglang",
  readers: [maxModelLength((owner) => owner === "sglang")],
  advice: {
    enlargeWindow: (size) => `Restart SGLang with --context-length ${size}.`,
    parseCalls: "Start SGLang with the model's --tool-call-parser.",
  },
}
