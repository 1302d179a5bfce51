import { NAMESPACE } from "../calls/json/tagged-arguments"

/** How one family of chat templates writes a call, as patterns. Models mix these up, so any parts may meet. */
export interface Format {
  starts?: string[] // Text that a call can begin with, other than a `<|special token|>`.
  lineStarts?: string[] // The same, but so common in prose and code that it counts only where a line starts.
  open?: string // Tokens after which a call, or a section of calls, starts.
  head?: string // Captures the tool's name, and shows by itself that a call starts.
  separator?: string // What stands between the name and the arguments.
  close?: string // Tokens that end a call, a section or the turn.
}

export const NAME = "([A-Za-z_][\\w.:-]{0,127})"
const token = (names: string) => `<[｜|](?:${names.replaceAll("_", "[_▁]")})[｜|]>`
const tags = (names: string) => ({ open: `<${NAMESPACE}(?:${names})>`, close: `</${NAMESPACE}(?:${names})>` })
const kimiTag = (edge: string, header: string) => `${token(edge)}(?:${header})${token("sep")}`
const xmlHead = (name: string) => `<${NAMESPACE}${name}(?:=| name=)["']?([^"'<>\\s]{1,128})["']?>`
const HARMONY_WORDS = `(?:${token("start|channel|constrain|message")}|assistant|analysis|commentary|json|code|[ ]){0,12}`

export const FORMATS: Record<string, Format> = {
  json: { lineStarts: ["{", "[{", "[\n", "```"], close: `${token("im_end")}|</s>|</think>` },
  hermes: { starts: ["<tool_call", "<toolcall", "<tools>"], ...tags("tool_calls?|toolcall|tools") },
  glm: { starts: ["<tool_call"], close: token("observation") },
  nemotron: { starts: ["<TOOLCALL"], ...tags("TOOLCALL") },
  qwen3_coder: { starts: ["<function", "<seed:"], head: xmlHead("function"), close: tags("function").close },
  minimax_m2: { starts: ["<invoke", "<minimax:"], head: xmlHead("invoke"), close: tags("invoke").close },
  deepseek_v32: { starts: ["<function"], ...tags("function_calls?") },
  deepseek_v3: { head: `function${token("tool_sep")}${NAME}`, close: token("end_of_sentence") },
  deepseek_v31: { open: token("tool_calls?_begin"), separator: token("tool_sep"), close: token("tool_calls?_end") },
  kimi_k2: {
    open: token("tool_calls_section_begin"),
    separator: token("tool_call_argument_begin"),
    close: token("tool_calls_section_end"),
  },
  kimi_k3: {
    open: kimiTag("open", "tools"),
    head: kimiTag("open", 'call tool="([^"&<]{1,128})"(?: index="\\d+")?'),
    close: `${kimiTag("close", "call|tools|message")}|${token("end_of_msg")}`,
  },
  harmony: {
    lineStarts: ["to=", "commentary to=", "analysis to=", "assistant to="],
    head: `${HARMONY_WORDS}to=([\\w.-]{1,128})${HARMONY_WORDS}\\s*(?=\\{)`,
    close: token("call|end"),
  },
  mistral: { starts: ["[TOOL_"], open: "\\[TOOL_CALLS\\]", separator: "\\[CALL_ID\\]\\w*|\\[ARGS\\]" },
  llama3: { open: token("python_tag"), close: token("eom_id|eot_id") },
  granite: { open: token("tool_call") },
  lfm2: { open: token("tool_call_start") },
  gemma4: {
    lineStarts: ["call:"],
    open: "<\\|tool_call>",
    head: `call:${NAME}(?=\\{)`,
    close: "<tool_call\\|>",
  },
  functiongemma: { starts: ["<start_function_call"], open: "<start_function_call>", close: "<end_function_call>" },
  lmstudio: { starts: ["[TOOL_"], open: "\\[TOOL_REQUEST\\]", close: "\\[END_TOOL_REQUEST\\]" },
}

/** One part of every format that has it. */
export function everyFormat(part: keyof Format): string[] {
  return [...new Set(Object.values(FORMATS).flatMap((format) => format[part] ?? []))]
}
