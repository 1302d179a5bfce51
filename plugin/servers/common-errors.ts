import type { ErrorWordings } from "./server"

/** The names that errors use for a window. */
export const WINDOW_NAME = String.raw`(?:context[ _-]?(?:length|window|size|limit)|n_ctx|num_ctx|kv cache|token limit|max[ _](?:input|total)[ _]tokens|max(?:imum)?[ _](?:model|seq(?:uence)?|prompt|(?:allowed )?input|allowed|context)[ _]len(?:gth)?)`
const EXCESS = String.raw`(?:exceed|overflow|too (?:long|large|big|small)|(?:longer|larger|greater|more) than|not fit|reached|is full)`

const USE_OTHER_TEMPLATE =
  "Give the server a chat template with tool support (llama.cpp: --chat-template-file, vLLM: --chat-template, LM Studio: Prompt Template)."

/** Wordings that belong to no one record: those that many servers share, and those of hosted APIs and chat templates. */
export const COMMON_ERRORS: ErrorWordings = {
  overflow: [
    // Nearly every server names the window and says that it was exceeded.
    new RegExp(`${EXCESS}.{0,120}${WINDOW_NAME}|${WINDOW_NAME}.{0,120}${EXCESS}`, "is"),
    /context is full|conversation(?: is| was)? too long|too many (?:input |prompt )?tokens|exceeds the limit of \d+ tokens/i,
    // OpenAI and those that copy it, such as vLLM and OpenRouter; "prompt" is xAI's
    /max(?:imum)? (?:context|prompt) length is \d/i,
    // Anthropic, Bedrock, Ollama
    /(?:prompt|input)(?: is| was)? too long/i,
    // DS4
    /context size is \d/i,
    // Text Generation Inference
    /`inputs`.{0,40}must (?:be <=|have less than) \d/i,
    // Groq
    /reduce the length of the (?:messages|prompt)/i,
    // GitHub Copilot
    /token count of \d+ exceeds the limit of \d/i,
  ],
  parser: [
    // Groq
    /failed to call a function|tool_use_failed/i,
    // The Harmony library, with which vLLM and SGLang parse gpt-oss
    /unexpected tokens remaining in message header|unexpected token \d+ while expecting|HarmonyError/i,
  ],
  rejections: [
    {
      // The templates of Qwen 3.5 and later, and Mistral's tokenizer
      kind: "system-messages",
      wording:
        /system message must be (?:at the beginning|the first)|only one system message|unexpected role 'system' after/i,
      advice: `The model's chat template takes one system message only. ${USE_OTHER_TEMPLATE}`,
    },
    {
      // Gemma 2's template
      kind: "system-role",
      wording: /system role (?:is )?not supported/i,
      advice: `The model's chat template takes no system message. ${USE_OTHER_TEMPLATE}`,
    },
    {
      // The templates of Llama 3.x
      kind: "parallel-calls",
      wording: /only supports single tool.calls? at once/i,
    },
    {
      // Mistral's tokenizer
      kind: "prefill",
      wording: /expected last role|when the last message is from the assistant/i,
      advice: "The server will not go on from a last assistant message.",
    },
    {
      // The templates of Mistral and Gemma, and Mistral's tokenizer
      kind: "roles",
      wording: /must alternate|unexpected role 'user' after role|assistant message must have either content/i,
      advice: `The model's chat template needs roles to alternate, and has no place for tool results. ${USE_OTHER_TEMPLATE}`,
    },
  ],
}
