/** Every sample is this call. */
export const call = { name: "grep", arguments: { pattern: "a < b", path: "src" } }

const json = '{"pattern": "a < b", "path": "src"}'
const envelope = `{"name": "grep", "arguments": ${json}}`
const each = (member: (key: string, value: string) => string, between = "") =>
  Object.entries(call.arguments)
    .map(([key, value]) => member(key, value))
    .join(between)

/** One sample for each row of the table of formats. */
export const samples: Record<string, string> = {
  json: envelope,
  hermes: `<tool_call>\n${envelope}\n</tool_call>`,
  glm: `<tool_call>grep\n${each((k, v) => `<arg_key>${k}</arg_key>\n<arg_value>${v}</arg_value>\n`)}</tool_call>`,
  nemotron: `<TOOLCALL>[${envelope}]</TOOLCALL>`,
  qwen3_coder: `<tool_call>\n<function=grep>\n${each((k, v) => `<parameter=${k}>\n${v}\n</parameter>\n`)}</function>\n</tool_call>`,
  minimax_m2: `<minimax:tool_call>\n<invoke name="grep">\n${each((k, v) => `<parameter name="${k}">${v}</parameter>\n`)}</invoke>\n</minimax:tool_call>`,
  deepseek_v32: `<｜DSML｜function_calls>\n<｜DSML｜invoke name="grep">\n${each((k, v) => `<｜DSML｜parameter name="${k}" string="true">${v}</｜DSML｜parameter>\n`)}</｜DSML｜invoke>\n</｜DSML｜function_calls>`,
  deepseek_v3: `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>grep\n\`\`\`json\n${json}\n\`\`\`<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
  deepseek_v31: `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>grep<｜tool▁sep｜>${json}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
  kimi_k2: `<|tool_calls_section_begin|><|tool_call_begin|>grep<|tool_call_argument_begin|>${json}<|tool_call_end|><|tool_calls_section_end|>`,
  kimi_k3: `<|open|>tools<|sep|><|open|>call tool="grep" index="1"<|sep|>${each((k, v) => `<|open|>argument key="${k}" type="string"<|sep|>${v}<|close|>argument<|sep|>`)}<|close|>call<|sep|><|close|>tools<|sep|>`,
  harmony: `<|start|>assistant<|channel|>commentary to=grep <|constrain|>json<|message|>${json}<|call|>`,
  mistral: `[TOOL_CALLS]grep[ARGS]${json}`,
  llama3: `<|python_tag|>{"name": "grep", "parameters": ${json}}<|eom_id|>`,
  granite: `<|tool_call|>[${envelope}]`,
  lfm2: '<|tool_call_start|>[grep(pattern="a < b", path="src")]<|tool_call_end|>',
  gemma4: `<|tool_call>call:grep{${each((k, v) => `${k}:<|"|>${v}<|"|>`, ",")}}<tool_call|>`,
  functiongemma: `<start_function_call>call:grep{${each((k, v) => `${k}:<escape>${v}<escape>`, ",")}}<end_function_call>`,
  lmstudio: `[TOOL_REQUEST]${envelope}[END_TOOL_REQUEST]`,
}
