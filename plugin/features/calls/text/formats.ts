import { closeTag, NAMESPACE, openTag } from "../json/tagged-arguments"
import { MARKER } from "./elements"

/** How one family of chat templates writes a call, as patterns. Models mix formats, so all parts can be combined. */
export interface Format {
  /** Text that a call can begin with, other than a `<|special token|>` or a tag that speaks of tools or functions. */
  starts?: string[]
  /** The same, but so common in prose and code that it counts only where a line starts. */
  lineStarts?: string[]
  /** Tokens after which a call, or a section of calls, starts. */
  open?: string
  /** Captures the tool's name, and shows by itself that a call starts. */
  head?: string
  /** What stands between the name and the arguments. */
  separator?: string
  /** Tokens that end a call, a section or the turn. */
  close?: string
}

export const NAME = "([A-Za-z_][\\w.:-]{0,127})"
const token = (names: string) => `<[｜|](?:${names.replaceAll("_", "[_▁]")})[｜|]>`
const tags = (names: string) => ({ open: openTag(names), close: closeTag(names) })
const kimiTag = (edge: string, header: string) => `${token(edge)}(?:${header})${token("sep")}`
const plamoTag = (names: string) => token(`plamo:(?:${names}):plamo`)
// The tag's last bracket is sometimes lost.
const xmlHead = (tag: string) => `<${NAMESPACE}${tag}(?:=| name=)["']?([^"'<>\\s]{1,128})["']?(?: ?>|(?=\\n<param))`
const HARMONY_WORDS = `(?:${token("start|channel|constrain|message")}|assistant|analysis|commentary|json|code|xml|[ ]){0,12}`
const RECIPIENT = `${HARMONY_WORDS}to=([\\w.-]{1,128})${HARMONY_WORDS}\\s*`

/**
 * Rows have the names that the servers give their parsers. Arguments may be JSON, tags or Python's keywords in any.
 * A template that only combines the parts of other rows needs no row, but only a sample in the tests.
 */
export const FORMATS: Record<string, Format> = {
  json: { lineStarts: ["{", "[{", "[\n", "```"], close: `${token("im_end|endoftext")}|</s>|</think>` },
  hermes: tags("tool_calls?|toolcall|tool_use|tools|function"),
  named_tags: {
    head: `<(?:tool_)?name>${NAME}</(?:tool_)?name>`,
    separator: "<(?:arguments|parameters)>",
    close: "</(?:arguments|parameters)>",
  },
  glm: { close: token("observation") },
  hunyuan: { separator: openTag("tool_sep") },
  nemotron: tags("TOOLCALL"),
  qwen3_coder: {
    // The second form has the tool's name in a parameter's tag.
    head: `${xmlHead("function")}|<parameter=${NAME}>(?=\\s*<parameter=)`,
    close: closeTag("function\\w{0,16}"),
  },
  minimax_m2: { head: xmlHead("invoke"), close: closeTag("invoke") },
  minimax_m3: {
    starts: ["]<]minimax[>["],
    open: `${MARKER}<tool_call>`,
    head: MARKER + xmlHead("invoke"),
    close: `${MARKER}</(?:invoke|tool_call)>`,
  },
  deepseek_v3: { head: `function${token("tool_sep")}${NAME}`, close: token("end_of_sentence") },
  deepseek_v31: { open: token("tool_calls?_begin"), separator: token("tool_sep"), close: token("tool_calls?_end") },
  deepseek_v32: tags("function_calls?"),
  deepseek_v41: tags("calls"),
  step3: { open: `(?:function)?${token("tool_sep")}(?=\\s*<)` },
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
    head: `${RECIPIENT}(?=\\{)`,
    close: token("call|end|return"),
  },
  beam: { head: `${RECIPIENT}(?=<rfl:)` },
  muse: { open: `${RECIPIENT}(?=<atem:)`, close: token("eom|eot") },
  mistral: { starts: ["[TOOL_", "[ARGS]"], open: "\\[TOOL_CALLS\\]", separator: "\\[CALL_ID\\]\\w*|\\[ARGS\\]" },
  llama3: { open: token("python_tag"), close: token("eom_id|eot_id") },
  llama4: { open: token("python_start"), close: token("python_end") },
  lfm2: { open: token("tool_call_start") },
  granite: { open: token("tool_call"), close: token("end_of_text") },
  phi4_mini: { lineStarts: ["functools["], open: "functools(?=\\[\\s*(?:\\{|$))" },
  gemma4: {
    lineStarts: ["call:"],
    open: "<\\|tool_call>",
    head: `(?:call)?:${NAME}(?=\\{)`,
    close: "<tool_call\\|>|<turn\\|>|<\\|tool_response>",
  },
  functiongemma: {
    open: "<start_function_call>",
    close: "<end_function_call>|<start_function_response>",
  },
  cohere: { open: token("START_ACTION"), close: token("END_ACTION|END_OF_TURN_TOKEN") },
  apertus: { open: token("tools_prefix"), close: token("tools_suffix") },
  internlm: { open: token("action_start|plugin"), close: token("action_end") },
  gigachat3: { open: `${token("function_call")}|${token("message_sep")}\\s*function call${token("role_sep")}` },
  inkling: {
    open: `(?:${token("message_model")}[\\w.-]{0,128})?${token("content_invoke_tool_json")}`,
    close: token("end_message|content_model_end_sampling"),
  },
  solar: {
    open: token("tool_calls"),
    head: `${token("tool_call:begin")}[\\w-]{0,64}${token("tool_call:name")}${NAME}`,
    separator: token("tool_call:args"),
    close: token("tool_call:end|calls"),
  },
  plamo3: {
    open: plamoTag("begin_tool_requests?|begin_tool_name"),
    separator: `${plamoTag("end_tool_name|begin_tool_arguments")}|${token("plamo:constrain")}json|${token("plamo:msg")}`,
    close: `${plamoTag("end_tool_arguments|end_tool_requests?")}|${token("plamo:tag")}`,
  },
  lmstudio: { starts: ["[TOOL_"], open: "\\[TOOL_REQUEST\\]", close: "\\[END_TOOL_REQUEST\\]" },
}

/** Gives the patterns that all formats have for one part. */
export function everyFormat(part: keyof Format): string[] {
  return [...new Set(Object.values(FORMATS).flatMap((format) => format[part] ?? []))]
}
