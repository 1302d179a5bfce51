/** Every sample is this call. */
export const call = { name: "grep", arguments: { pattern: "a < b", path: "src" } }

const json = '{"pattern": "a < b", "path": "src"}'
const envelope = `{"name": "grep", "arguments": ${json}}`
const python = "grep(pattern='a < b', path='src')"
const each = (member: (key: string, value: string) => string, between = "") =>
  Object.entries(call.arguments)
    .map(([key, value]) => member(key, value))
    .join(between)

/** One sample for each template. Those that need a row in the table of formats have its name. */
export const samples: Record<string, string> = {
  json: `${envelope}<|im_end|>`,
  bare_json: envelope,
  hermes: `<tool_call>\n${envelope}\n</tool_call>`,
  glm: `<tool_call>grep\n${each((k, v) => `<arg_key>${k}</arg_key>\n<arg_value>${v}</arg_value>\n`)}</tool_call><|observation|>`,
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
  named_tags: `<tool_call>\n<name>grep</name>\n<arguments>${json}</arguments>\n</tool_call>`,
  hunyuan: `<tool_calls:a1>\n<tool_call:a1>grep<tool_sep:a1>\n${each((k, v) => `<arg_key:a1>${k}</arg_key:a1>\n<arg_value:a1>${v}</arg_value:a1>\n`)}</tool_call:a1>\n</tool_calls:a1>`,
  k2_horizon: `<ifm|tool_calls>\n<ifm|tool_call>grep\n${each((k, v) => `<ifm|arg_key>${k}</ifm|arg_key>\n<ifm|arg_type>string</ifm|arg_type>\n<ifm|arg_value>${v}</ifm|arg_value>\n`)}</ifm|tool_call>\n</ifm|tool_calls>`,
  xing4: `<tool_call>grep${each((k, v) => `<param_key>${k}</param_key><param_value>${v}</param_value>`)}</tool_call>`,
  minicpm5:
    '<function name="grep"><param name="pattern"><![CDATA[a < b]]></param><param name="path">src</param></function>',
  minimax_m3:
    `§<tool_call>\n§<invoke name="grep">${each((k, v) => `§<${k}>${v}§</${k}>`)}§</invoke>\n§</tool_call>`.replaceAll(
      "§",
      "]<]minimax[>[",
    ),
  deepseek_v41: `<｜DSML｜ calls>\n<｜DSML｜ invoke name="grep">\n${each((k, v) => `<｜DSML｜ parameter name="${k}" string="true">${v}</｜DSML｜ parameter>\n`)}</｜DSML｜ invoke>\n</｜DSML｜ calls>`,
  step3: `<｜tool_calls_begin｜><｜tool_call_begin｜>function<｜tool_sep｜><steptml:invoke name="grep">${each((k, v) => `<steptml:parameter name="${k}">${v}</steptml:parameter>`)}</steptml:invoke><｜tool_call_end｜><｜tool_calls_end｜>`,
  beam: `<|start|>assistant to=grep<|channel|>analysis <|constrain|>xml<|message|>${each((k, v) => `<rfl:parameter name="${k}">\n${v}\n</rfl:parameter>`, "\n")}<|call|>`,
  muse: `to=grep<|message|><atem:function_calls>\n<atem:invoke name="grep">\n${each((k, v) => `<atem:parameter name="${k}">${v}</atem:parameter>\n`)}</atem:invoke>\n</atem:function_calls><|eom|>`,
  llama4: `<|python_start|>[${python}]<|python_end|>`,
  pythonic: `[${python}]`,
  olmo3: `<function_calls>${python}</function_calls>`,
  phi4_mini: `functools[${envelope}]`,
  cohere: `<|START_ACTION|>[\n  {"tool_call_id": "0", "tool_name": "grep", "parameters": ${json}}\n]<|END_ACTION|>`,
  apertus: `<|tools_prefix|>[{"grep": ${json}}]<|tools_suffix|>`,
  internlm: `<|action_start|> <|plugin|>\n{"name": "grep", "parameters": ${json}}<|action_end|>`,
  gigachat3: `<|message_sep|>\n\nfunction call<|role_sep|>\n${envelope}`,
  inkling: `<|message_model|>grep<|content_invoke_tool_json|>{"name": "grep", "args": ${json}}<|end_message|>`,
  solar: `<|tool_calls|><|tool_call:begin|>a1b2<|tool_call:name|>grep<|tool_call:args|>${json}<|tool_call:end|>`,
  plamo3:
    `«begin_tool_requests»«begin_tool_request»«begin_tool_name»grep«end_tool_name»«begin_tool_arguments»<|plamo:constrain|>json<|plamo:msg|>${json}«end_tool_arguments»«end_tool_request»«end_tool_requests»`.replace(
      /«(\w+)»/g,
      "<|plamo:$1:plamo|>",
    ),
  lmstudio: `[TOOL_REQUEST]${envelope}[END_TOOL_REQUEST]`,
}
