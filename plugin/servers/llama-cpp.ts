import { asWindow, cardOf, field } from "./read-json"
import type { Server, WindowReader } from "./server"

/** The window of one slot, in an answer to `/props`. */
export function slotWindow(props: unknown): unknown {
  return field(props, "default_generation_settings", "n_ctx")
}

const fromProps: WindowReader = async (get, model) => {
  const own = slotWindow(await get("/props"))
  if (typeof own !== "number") return undefined
  // A router has no window of its own, and would load the model to answer unless told not to.
  return { window: asWindow(own || slotWindow(await get("/props", { query: { model, autoload: "false" } }))) }
}

const fromModelList: WindowReader = async (get, model) => {
  const card = await cardOf(get, model)
  const window = asWindow(field(card, "meta", "n_ctx"))
  if (!card || !window) return undefined
  // Only a router's entries have a status, and a router serves a model only under its own name.
  return card.id === model || !card.status ? { window } : {}
}

export const llamaCpp: Server = {
  kind: "llama.cpp",
  readers: [fromProps, fromModelList],
  traits: { acceptsAnyMaxTokens: true },
  errors: {
    sharedCacheFull: [/context size has been exceeded/i],
    parser: [
      /does not match the expected .{0,40}format|failed to parse input at pos|invalid diff: |empty grammar stack/i,
    ],
    quotedOutput: [/failed to parse input at pos \d+: ?(.+)/is],
    rejections: [
      {
        kind: "prefill",
        wording: /assistant (?:response |message )?prefill|2 or more assistant messages at the end/i,
        advice:
          "The server will not go on from a last assistant message. Start llama-server with --no-prefill-assistant.",
      },
      // It has no advice, because llama.cpp says the same of a call in its own reply.
      { kind: "history", wording: /failed to parse tool call arguments as JSON/i },
      {
        kind: "schema",
        wording:
          /failed to parse grammar|JSON schema (?:conversion failed|error)|error resolving ref|pattern must start with|unrecognized schema/i,
        advice:
          "llama.cpp cannot make a grammar of a tool's schema. Turn your MCP servers off one by one to find the tool, or update llama.cpp.",
      },
      {
        kind: "no-tools",
        wording: /requires --jinja/i,
        advice: "The server has tool calls turned off. Restart llama-server with --jinja.",
      },
    ],
  },
  advice: {
    enlargeWindow: (size) =>
      `Restart llama-server with --ctx-size ${size} (for each slot, if --parallel divides it among several).`,
    parseCalls: "Start llama-server with --jinja, and with --chat-template-file if the GGUF's template lacks tools.",
  },
}
