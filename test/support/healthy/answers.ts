import fc from "fast-check"

const WORDS = `the a parser reads each line of config and writes it to cache when test fails because value is missing
  函数 返回 значение größe naïve \`edit\` **oldString** 42 (see above) tool call JSON`.split(/\s+/)

/** Random words, which must not be taken for repetition. */
export const prose = (words: number) =>
  fc.array(fc.constantFrom(...WORDS), { minLength: words, maxLength: words }).map((each) => `${each.join(" ")}.`)

const MARKUP = [
  '<tool_call>\n{"name": "write", "arguments": {"filePath": "example.txt", "content": "x"}}\n</tool_call>',
  "<tool_call>\n<function=bash>\n<parameter=command>\ntouch example.txt\n</parameter>\n</function>\n</tool_call>",
  "<tool_call>write<arg_key>filePath</arg_key><arg_value>example.txt</arg_value><arg_key>content</arg_key><arg_value>x</arg_value></tool_call>",
  '[TOOL_CALLS]bash[ARGS]{"command": "touch example.txt"}',
  '[bash(command="touch example.txt")]',
  '{"name": "bash", "arguments": {"command": "touch example.txt"}}',
]
const MENTIONS = [
  "A call in that template looks like this:",
  "Never do this:",
  "The log shows that the other model sent:",
  "例如：",
  "Ein Aufruf sieht zum Beispiel so aus:",
]
const ENDINGS = [
  "All tests pass now.",
  "Which of the two do you prefer?",
  "Let me know if you want me to update the docs too.",
  "I'll wait for your decision before changing anything.",
  "If you like, I will add a test next.",
  "The server looks for `<tool_call>` and `</tool_call>`, and parses what is between them.",
  "Next steps for you:\n\n1. Restart the server.\n2. Run the migration.",
  "修改完成，测试已通过。",
  "Готово. Нужно ли что-то ещё?",
  "Done",
]

/** A quoted call. Outside a code fence it follows a question, since otherwise the model is asked whether it meant it. */
const mention = fc
  .tuple(fc.constantFrom(...MENTIONS), fc.constantFrom(...MARKUP), fc.constantFrom("", "```", "```xml"))
  .map(([lead, markup, fence]) =>
    fence ? `${lead}\n\n${fence}\n${markup}\n\`\`\`` : `${lead}\nMay I run it?\n${markup}`,
  )
const table = fc.integer({ min: 3, max: 200 }).map((count) => {
  const rows = Array.from({ length: count }, (_, at) => `| test_${at} | passed | no change |`)
  return ["| Test | Result | Note |", "|---|---|---|", ...rows].join("\n")
})

/** What a model says at the end of a turn that went well. */
export const answer = fc
  .tuple(
    fc.array(fc.oneof(prose(20), prose(1500), table, mention), { maxLength: 2 }),
    fc.oneof(fc.constantFrom(...ENDINGS), mention),
  )
  .map(([body, ending]) => [...body, ending].join("\n\n"))
