import { expect, test } from "bun:test"
import { watch } from "./watch"

const read = (filePath: string) => ({ name: "read", arguments: { filePath } })
const json = '{"filePath": "a"}'
const qwen = "<parameter=filePath>\na\n</parameter>\n"
const minimax = (text: string) => text.replaceAll("<", "]<]minimax[>[<")
const xml = (tag: string, key: string, value: string) =>
  `<invoke name="edit"><${tag} name="${key}">${value}</${tag}></invoke>`
const edit = (args: object) => [{ name: "edit", arguments: args }]

test.each<[string, string, object[]]>([
  ["any namespace", `<acme:tool_call><acme:function=read>${json}</acme:function></acme:tool_call>`, [read("a")]],
  ["a vendor's prefix", `<longcat_tool_call>{"name": "read", "arguments": ${json}}</longcat_tool_call>`, [read("a")]],
  ["JSON in a function tag", `<function>{"name": "read", "arguments": ${json}}</function>`, [read("a")]],
  ["JSON in an invoke tag", `<｜GCML｜invoke name="read">${json}</｜GCML｜invoke>`, [read("a")]],
  ["GLM's opener lost", "read\n<arg_key>filePath</arg_key><arg_value>a</arg_value></tool_call>", [read("a")]],
  ["Mistral's opener lost", `I will look.read[ARGS]${json}`, [read("a")]],
  ["Mistral's opener late", `read[TOOL_CALLS]${json}`, [read("a")]],
  ["the name as a parameter", `<parameter=read>\n${qwen}</function>`, [read("a")]],
  ["a bracket lost", `<function=read\n${qwen}</function>`, [read("a")]],
  ["spare closers", `<function=read>\n${qwen}</parameter>\n</function>\n</function_call>\n</invoke>`, [read("a")]],
  ["elements", '<invoke name="read">\n<filePath>a</filePath>\n</invoke>', [read("a")]],
  ["a Python list", `[read(filePath="a"), read(filePath='b')]`, [read("a"), read("b")]],
  ["Python lines", '<function_calls>read(filePath="a")\nread(filePath="b")</function_calls>', [read("a"), read("b")]],
  ["Python with no arguments", "<|tool_call_start|>[ping()]<|tool_call_end|>", [{ name: "ping", arguments: {} }]],
  [
    "semicolons",
    `{"name": "read", "parameters": ${json}}; {"name": "read", "parameters": ${json}}`,
    [read("a"), read("a")],
  ],
  [
    "Harmony that runs on",
    `to=read<|message|>${json}<|call|><|start|>assistant<|channel|>final<|message|>Ok`,
    [read("a")],
  ],
  [
    "nested elements",
    minimax('<invoke name="edit"><list><item><a>1</a></item><item> b </item></list><c></c></invoke>'),
    edit({ list: [{ a: "1" }, " b "], c: "" }),
  ],
  [
    "a value declared as JSON",
    '<invoke name="edit"><parameter name="n" string="false">[1]</parameter></invoke>',
    edit({ n: [1] }),
  ],
  ["CDATA", xml("param", "oldString", "<![CDATA[ </param>\n]]]]><![CDATA[>]]>"), edit({ oldString: " </param>\n]]>" })],
  ["CDATA as a whole file", xml("parameter", "content", "\n<![CDATA[a]]>\n"), edit({ content: "a" })],
  [
    "CDATA that may be a piece of a file",
    xml("parameter", "oldString", "<![CDATA[a]]>"),
    edit({ oldString: "<![CDATA[a]]>" }),
  ],
  ["CDATA that may or may not be meant for the file", xml("parameter", "newString", "<![CDATA[a]]>"), []],
  [
    "CDATA around several values",
    "<function=edit><parameter=oldString><![CDATA[a]]></parameter><parameter=newString><![CDATA[b]]></parameter></function>",
    edit({ oldString: "a", newString: "b" }),
  ],
  ["Harmony that runs on in prose", `to=read<|message|>${json}<|call|>It is short.`, [read("a")]],
  ["a tool's name as the key", `<|tools_prefix|>[{"edit": ${json}}]<|tools_suffix|>`, edit({ filePath: "a" })],
  ["entities with two readings", xml("param", "content", "a &lt; b"), []],
  [
    "file text that may hold a closing tag",
    "<function=write><parameter=content>a</parameter></parameter></function>",
    [],
  ],
  ["a Python list that is cut", '<|tool_call_start|>[read(filePath="a"), ', []],
  ["a call inside arguments with no name", `<parameter=content>\n<function=read>${json}</function>`, []],
])("%s", (_, text, calls) => {
  const whole = watch([text])
  expect(whole.calls).toEqual(calls as any)
  const streamed = watch(text)
  expect(streamed.calls).toEqual(whole.calls)
  if (calls.length > 0) expect(streamed.shown).toBe(whole.shown)
})
