import { asWindow, rows } from "./read-json"
import type { Server, WindowReader } from "./server"

const readWindow: WindowReader = async (get, model) => {
  const running = rows(await get("/api/ps"), "models")
  const entry = running?.find((each) => [each.name, each.model].map(plainName).includes(plainName(model)))
  return running && { window: asWindow(entry?.context_length) }
}

/** Ollama ignores case, and takes a name with no tag for `:latest`. */
function plainName(name: unknown): string {
  return String(name)
    .toLowerCase()
    .replace(/:latest$/, "")
}

export const ollama: Server = {
  kind: "ollama",
  readers: [readWindow],
  traits: { acceptsAnyMaxTokens: true, dropsOldMessages: true },
  errors: {
    // Qwen's template says this when Ollama has dropped the user's message to make room.
    overflow: [/no user query found in messages/i],
    parser: [
      /error parsing tool call|tool call parsing failed/i,
      // Its parsers pass on the errors of Go's XML and JSON readers.
      /XML syntax error|failed to parse XML|expected element type </i,
      /invalid character '.{1,6}' (?:looking for|after|in )|unexpected end of JSON input/i,
      // Only the bare word counts: a crashed runner's error also ends in EOF. A proxy quotes the whole body.
      /^EOF$|"error": ?"EOF"/,
      /\btool '[^']*' not found|mismatched arg_key and arg_value counts|incomplete GLM tool call/i,
    ],
    quotedOutput: [/\braw='(.+)', err=/s],
    rejections: [
      {
        kind: "no-tools",
        wording: /does not support tools/i,
        advice:
          "The model's template in Ollama has no tools. Choose a model with the tools tag, or give it a TEMPLATE that uses .Tools.",
      },
    ],
  },
  advice: {
    enlargeWindow: (size) =>
      `Restart Ollama with OLLAMA_CONTEXT_LENGTH=${size}, or put "PARAMETER num_ctx ${size}" in the model's Modelfile.`,
    parseCalls: "Use a tag of the model whose template has tools: `ollama show <model>` lists them under Capabilities.",
  },
}
