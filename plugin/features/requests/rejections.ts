import { errorOf } from "../../pipeline/wire/errors"
import type { Failure } from "../../pipeline/wire/events"
import * as shapes from "../../pipeline/wire/reshape"

/** A shape of request that some servers turn down. */
export interface Rejection {
  kind: string
  sign: RegExp
  reshape?: shapes.Reshape
  /** For the user, when it cannot be mended: the cause and the server's setting. */
  advice?: string
}

const OTHER_TEMPLATE =
  "Give the server a chat template with tool support (llama.cpp: --chat-template-file, vLLM: --chat-template, LM Studio: Prompt Template)."

const REJECTIONS: Rejection[] = [
  {
    // Qwen 3.5 and later; Mistral's tokenizer in vLLM
    kind: "system-messages",
    sign: /system message must be (?:at the beginning|the first)|only one system message|unexpected role 'system' after/i,
    reshape: shapes.withOneSystemMessage,
    advice: `The model's chat template takes one system message only. ${OTHER_TEMPLATE}`,
  },
  {
    // Gemma 2
    kind: "system-role",
    sign: /system role (?:is )?not supported/i,
    reshape: shapes.withoutSystemRole,
    advice: `The model's chat template takes no system message. ${OTHER_TEMPLATE}`,
  },
  {
    // llama.cpp, vLLM, Mistral
    kind: "prefill",
    sign: /assistant (?:response |message )?prefill|2 or more assistant messages at the end|expected last role|when the last message is from the assistant/i,
    reshape: shapes.withoutPrefill,
    advice: "The server will not go on from a last assistant message. Start llama-server with --no-prefill-assistant.",
  },
  {
    // The templates of Mistral and Gemma; Mistral's tokenizer in vLLM
    kind: "roles",
    sign: /must alternate|unexpected role 'user' after role|assistant message must have either content/i,
    reshape: shapes.withAlternatingRoles,
    advice: `The model's chat template needs roles to alternate, and has no place for tool results. ${OTHER_TEMPLATE}`,
  },
  {
    // llama.cpp, which says the same of a call in its own reply
    kind: "history",
    sign: /failed to parse tool call arguments as JSON/i,
    reshape: shapes.withReadableHistory,
  },
  {
    // llama.cpp, and LM Studio and Ollama where they run it
    kind: "schema",
    sign: /failed to parse grammar|JSON schema conversion failed|error resolving ref|pattern must start with|unrecognized schema/i,
    reshape: shapes.withPlainSchemas,
    advice:
      "llama.cpp cannot make a grammar of a tool's schema. Turn your MCP servers off one by one to find the tool, or update llama.cpp.",
  },
  {
    // llama.cpp
    kind: "no-jinja",
    sign: /requires --jinja/i,
    advice: "The server has tool calls turned off. Restart llama-server with --jinja.",
  },
  {
    // vLLM
    kind: "no-parser",
    sign: /requires --enable-auto-tool-choice/i,
    advice:
      "The server has tool calls turned off. Restart vLLM with --enable-auto-tool-choice and the model's --tool-call-parser.",
  },
  {
    // Ollama
    kind: "no-tools",
    sign: /does not support tools/i,
    advice:
      "The model's template in Ollama has no tools. Choose a model with the tools tag, or give it a TEMPLATE that uses .Tools.",
  },
]

export function rejectionOf({ body }: Failure): Rejection | undefined {
  const message = errorOf(body).message.slice(0, 4000)
  // A template's error quotes the lines around the one that raised it, so its last sign is the one that counts.
  const lastLine = message.trimEnd().split("\n").at(-1) ?? ""
  return REJECTIONS.find(({ sign }) => sign.test(lastLine)) ?? REJECTIONS.find(({ sign }) => sign.test(message))
}
