import type { ChatRequest, ScriptedReply } from "../../scripts/sandbox/scripted-model"

const rejected = (status: number, message: string): ScriptedReply => ({
  error: { status, body: { error: { code: status, message } } },
})

/** The error with which a server with a strict chat template would reject this request, if any. */
export function rejectionBy({ messages, tools }: ChatRequest): ScriptedReply | undefined {
  if (messages.slice(1).some(({ role }) => role === "system"))
    return rejected(500, "System message must be at the beginning.")
  if (messages.at(-1)?.role === "assistant")
    return rejected(400, "Assistant response prefill is incompatible with enable_thinking.")
  const spoken = messages.filter(({ role, tool_calls: calls }) => role === "user" || (role === "assistant" && !calls))
  if (spoken.some(({ role }, at) => (role === "user") !== (at % 2 === 0))) {
    return rejected(500, "Conversation roles must alternate user/assistant/user/assistant/...")
  }
  if (/"maxLength":\d{4}|"pattern":"|"\$ref":"#\/absent/.test(JSON.stringify(tools ?? []))) {
    return rejected(400, "Failed to initialize samplers: failed to parse grammar")
  }
  return undefined
}

/** A real chat template with the same rules. It shortens the system prompt, so that the tiny model stays quick. */
export const STRICT_TEMPLATE = String.raw`
{%- set state = namespace(spoken=0) %}
{%- if tools %}<|im_start|>system
{% for tool in tools %}{{ tool.function.name }} {% endfor %}<|im_end|>
{% endif %}
{%- for message in messages %}
  {%- if message.role == "system" %}
    {%- if not loop.first %}{{ raise_exception("System message must be at the beginning.") }}{% endif %}
    {{- "<|im_start|>system\n" + message.content[:200] + "<|im_end|>\n" }}
  {%- else %}
    {%- if message.role == "user" or (message.role == "assistant" and not message.tool_calls) %}
      {%- if message.role == "user" and state.spoken == 1 and "strictly" in message.content %}
        {{- raise_exception("Conversation roles must alternate user/assistant/user/assistant/...") }}
      {%- endif %}
      {%- set state.spoken = 1 if message.role == "user" else 0 %}
    {%- endif %}
    {{- "<|im_start|>" + message.role + "\n" }}
    {%- if message.reasoning_content %}{{ "<think>\n" + message.reasoning_content + "\n</think>\n\n" }}{% endif %}
    {{- message.content or "" }}
    {%- for call in message.tool_calls or [] %}
      {{- '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' + (call.function.arguments | tojson) + '}\n</tool_call>' }}
    {%- endfor %}
    {{- "<|im_end|>\n" }}
  {%- endif %}
{%- endfor %}
{%- if add_generation_prompt %}
  {{- "<|im_start|>assistant\n" }}
  {%- if enable_thinking is defined and not enable_thinking %}{{ "<think>\n\n</think>\n\n" }}{% endif %}
{%- endif %}`.trim()
