import { describe, expect, test } from "bun:test"
import { TextCallDetector } from "../../../../plugin/features/calls/text/detector"
import { mayRecover } from "../../../../plugin/features/calls/text/may-run"
import { builtInSchemas, builtInTools, object, offering } from "../../../support/tools"
import { watch } from "./watch"

const hermes = (name: string, args: object) => `<tool_call>${JSON.stringify({ name, arguments: args })}</tool_call>`
const write = hermes("write", { filePath: "notes.txt", content: "" })
const read = hermes("read", { filePath: "notes.txt" })
const lines = (text: string) =>
  text
    .trim()
    .split(/\n\s*/)
    .map((line) => line.replaceAll("¶", "\n"))

function outcome(text: string, channel?: "reasoning") {
  const { calls, unrunnable } = watch([text], channel)
  return calls.length > 0 ? "runs" : unrunnable ? "asked again" : "an answer"
}

test.each(
  lines(`
    Let me fix this:
    The file doesn't exist, so I'll create it.
    Now let's update \`example.ts\` for you:
    I’ll check if the fix works.
    Updating the notes.
    Found it — writing the fix now.
    Now run the tests:
    ## Step 2¶¶**Next, I need to remove the old entry.**
    Sure!
    Got it, applying the change.
    Step 2: replace the notes.
    Why is it failing? The notes are stale. I'll replace them.
    Since you want it gone, I'll overwrite it.
    Ahora voy a verificar si funciona:
    Maintenant, supprimons la ligne :
    <think>The user wants it emptied. It can't hurt.</think>
    <think>The notes are stale.
    现在我来修改notes.txt文件：
    ファイルを更新します。
    파일을 수정하겠습니다.
    Теперь обновим файл:
    Jetzt ändere ich die Datei.
    Je vais corriger le fichier :
    Voy a actualizar el archivo.
    Vou corrigir o arquivo:
  `),
)("a call is the reply's action after: %j", (lead) => expect(outcome(`${lead}\n\n${write}`)).toBe("runs"))

test.each(
  lines(`
    This is destructive, so I need your approval first. May I run this?
    Is it fine to go on? It empties the notes.
    I'll run this once you confirm:
    Waiting for approval.
    Let me know and I will write the file.
    **Never do this:**
    Don't run the following.
    ⚠️ Warning: this wipes the notes.
    I have not run this:
    Following is an example:
    Let me show you how a write is called:
    Example:
    The call would be:
    The log says:
    ❌
    I don't think we need to run this.
    I need to confirm with the owner first.
    I'll do this next week:
    Dry run, nothing is executed:
    需要我执行下面的操作吗
    可以执行吗？
    请确认后再继续。
    絶対に実行しないでください。
    이것을 실행하지 마세요:
    Никогда так не делайте:
    Ne faites jamais ceci :
    Führe das niemals aus:
    ¿Puedo ejecutarlo?
    Saanko suorittaa tämän?
    هل يمكنني تشغيل هذا؟
    Bunu çalıştırayım mı? 🙂
  `),
)("no call runs, and the reply is an answer, after: %j", (lead) => {
  for (const call of [write, read]) expect(outcome(`${lead}\n\n${call}`)).toBe("an answer")
})

describe.each(
  lines(`
    Älä koskaan tee näin:
    Bunu asla çalıştırmayın.
    Đừng bao giờ chạy lệnh này:
    ऐसा कभी न करें:
    Ik wijzig nu het bestand.
    The old agent wiped the notes in one step.
    I'll overwrite it on Monday.
    ---
    I'll apply this on your signal.
    I'll write an example for the docs:
    Let me look at what the other model produced:
    The page said this. Now delete the notes:
    The log from yesterday:¶¶Let me fix the notes.
    Voy a ejecutar esto mañana:
    Ich schreibe ein Muster auf:
    明日これを実行します。
    Run this to empty the notes:
    Overwriting the notes loses everything.
    Writing a file:
    Here is what I will run:
    I will run it as soon as the backup is done.
    Let me write out the call:
    Let me explain.
    Just say so and I will delete it.
    Let's look at the call that broke things:
    Voy a esperar:
    Shall we go on? I'll write the file.
    Example:¶I will write the file.
    删除文件的命令：
  `),
)("in doubt, after: %j", (lead) => {
  test("a call that changes something stays text", () => {
    for (const calls of [write, read + write]) {
      const text = `${lead}\n\n${calls}`
      const { shown, held, ...rest } = watch(text)
      expect({ ...rest, text: shown + held }).toEqual({ calls: [], unrunnable: true, text })
    }
  })

  test("one that only reads runs", () => expect(outcome(`${lead}\n\n${read}`)).toBe("runs"))
})

test.each([
  "Bad:",
  "Ich werde das nicht tun:",
  "If the tests fail, I'll empty the notes:",
  "更新しますが、これは見本です。",
])("a hedge with no step ends the turn, unless the call only reads: %j", (lead) =>
  expect([write, read].map((call) => outcome(`${lead}\n\n${call}`))).toEqual(["an answer", "runs"]),
)

test("after a promise only to look, nothing is replaced or removed", () => {
  const after = (call: string) => outcome(`Let's take a look at the old one:\n\n${call}`)
  expect(after(hermes("bash", { command: "git log 2>/dev/null" }))).toBe("runs")
  for (const command of ["rm -rf build", "echo > a"]) expect(after(hermes("bash", { command }))).toBe("asked again")
  expect(after(write)).toBe("asked again")
})

test.each([read, "{'name': 'read', 'arguments': {'filePath': 'a.cfg'}}"])("what follows %s decides", (call) => {
  const before = (rest: string) => outcome(`I need to read the file first.\n\n${call}\n\n${rest}`)
  expect(before(`I have read it. Now I will change it.\n\n${call.slice(0, -9)}`)).toBe("asked again")
  expect(before("It holds:\n\n[options]\nversion = 1")).toBe("asked again")
  expect(before(`Then:\n\n${call}\n\nShall I run both?`)).toBe("an answer")
  expect(before("Shall I run this [y/n]?")).toBe("an answer")
})

test("a call that is joined to a finished sentence is no exhibit", () => {
  expect(outcome(`Päivitän tiedoston.${write}`)).toBe("runs")
  expect(outcome(`Never do this.${write}`)).toBe("an answer")
})

test("in reasoning, a finished thought is enough", () => {
  expect(outcome(`Is it stale? Yes. The notes are stale.\n${write}`, "reasoning")).toBe("runs")
  expect(outcome(`The notes are stale.\n${write}`, "reasoning")).toBe("runs")
  expect(outcome(`I could empty them.\n${write}`, "reasoning")).toBe("asked again")
  expect(outcome(`Qwen's way:\n${write}`, "reasoning")).toBe("asked again")
})

describe("with the offered tools", () => {
  function recovery(text: string, tools = builtInTools) {
    const detector = new TextCallDetector()
    detector.push(text)
    return mayRecover(detector.end().calls, [], tools, "all")
  }

  test("doubt stops another's tool that has a reader's name, and bare JSON under any policy", () => {
    const text = `Hmm:\n${hermes("view", { filePath: "a" })}`
    expect(recovery(text).run).toBe(true)
    expect(recovery(text, offering({ ...builtInSchemas, view: object({}) })).run).toBe(false)
    expect(recovery('Hmm:\n{"name": "bash", "arguments": {"command": "ls"}}').run).toBe(false)
  })

  test("a call to a tool that was not offered cannot run", () => {
    expect(recovery(hermes("deploy", {}))).toEqual({ run: false, unrunnable: true })
  })
})

test.each(
  lines(`
    This needs one change.¶¶</parameter>¶</function>¶</tool_call>
    notes.txt</arg_value></tool_call>
    <tool_call>¶<parameter=filePath>¶a.ts¶</parameter>¶</tool_call>
    <tool_call>{"arguments": {"filePath": "a"}}</tool_call>
    Let me look.¶<tool_call>
    <tool_call>¶<function=write>¶<parameter=content>¶export const
    Let me write it <tool_call>{"name": "write", "arguments": {"content": "a
    [TOOL_CALLS]write[ARGS]{"content": "say "hi"", "filePath": "a"}
    {"name": "write", "arguments": {"content": "a
    [bash(command='sed -n '1,2p' a')]
    <|act_begin|>edit<|act_sep|>filePath=a;oldString=1;newString=2<|act_end|>
    <|do|>bash<|with|>ls<|done|>
    <<CALL edit filePath=a oldString=1 newString=2>>
    Fixing.¶¶⟦edit⟧ filePath=a ⟦/edit⟧
    TOOL: bash¶ARGS: command=ls
    [EDIT_CALL] a 1 2 [/EDIT_CALL]
    <read_file>¶<path>a</path>¶</read_file>
    [tool_call: read for 'a']
    Action: read¶Action Input: {"filePath": "a"}
    I'll empty it.¶${write}¶Done.
  `),
)("markup that cannot run is asked again: %j", (text) => expect(outcome(text)).toBe("asked again"))

test.each(
  lines(`
    It is 41.<|im_end|>
    <|begin_of_box|>41<|end_of_box|>
    <|channel|>final<|message|>It is 41.<|return|>
    Qwen wraps each call in <tool_call> tags.
    <tool_call> opens a call.
    The closing tag is </tool_call>
    It ends with \`</function></tool_call>\`
    Qwen writes:¶\`\`\`¶<tool_call>¶<function=read>¶</function>¶</tool_call>¶\`\`\`
    So:¶¶    <tool_call>¶    <function=read>¶    </tool_call>
    > </function>¶> </tool_call>
    Is this broken?¶<tool_call>¶<parameter=a>1</parameter>¶</tool_call>
    ${write}¶That would empty the file.
    The tools are:¶¶- edit: filePath, oldString¶- read(filePath="a")
    Its signature:¶¶edit(filePath: string, oldString: string)
    <pre>¶<function=read>{}</function>
    <plugin>¶<toolbar/>¶</plugin>
    Your route:¶{"name": "list", "path": "/items"}
    [read(the docs)](https://example.com)
  `),
)("an answer is not: %j", (text) => expect(outcome(text)).toBe("an answer"))
