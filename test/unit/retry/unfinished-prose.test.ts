import { expect, test } from "bun:test"
import { ask } from "./ask"

const kindsOf = async (text: string, settings?: object) => (await ask([{ text }, { text: "Done." }], settings)).kinds

test.each([
  "I see the constant. Now let me update it:",
  "I'll edit src/app.ts now.",
  "Let me check the tests.",
  "Got it. I’m going to quickly rewrite `app.ts` for you.",
  "**Next, the config:**\r\n",
  "Let me check if the file exists.",
  "I'll make the change now.",
  "The value is 41. I need to change it to 42.",
  "Updating the file now...",
  "1. Read the file\n2. Now the edit:",
  "我看到了这个常量。现在让我修改它。",
  "接下来我将更新配置文件。",
  "Şimdi dosyayı güncelliyorum:",
])("announces: %j", async (reply) => expect(await kindsOf(reply)).toEqual(["announced"]))

test.each([
  "The constant is on line 1, so the change that we need is to",
  "I found the cause in the parser, and",
  "The function reads the file first,",
  "我看到了这个常量，它定义在第一行的位置上，所以，",
])("breaks off: %j", async (reply) => expect(await kindsOf(reply)).toEqual(["broken-off"]))

test.each([
  "It is 41",
  "That is the file which it refers to",
  "Here is the message:\n\nDear team,",
  "I can change it to 42, or read it from the environment. Which do you prefer?",
  "My plan is one edit on line 1. I'll apply it once you confirm.",
  'This removes notes.txt for good. Say "go" and I\'ll remove it.',
  "This overwrites the notes. Type YES to confirm:",
  "Shall I go on?\n\nI'll start with the tests.",
  "Send me the log. Then I'll fix it.",
  "This deletes data, so I need your approval. I'll run it afterwards.",
  "I'll check the file first. Done: the answer is now 42.",
  "Done. I'll leave the tests as they are.",
  "Understood. I'll run the linter from now on.",
  "I won't edit that file.",
  "Changing the constant alters the output.",
  "Please paste the error here:",
  'The log ends with "Let me check the tests."',
  "The model wrote:\n\n> Now I'll update the file:",
  "The loop starts like this:\n\n```python\nfor x in xs:",
  "Run this:\n\n```bash\nnpm test\n```",
  "Changes:\n- Set the answer to 42\n- Next I will update the test",
  "已经改好了。如果需要，我来添加测试。",
  "确认后我将修改文件。",
  "现在运行测试即可。",
  "Gib mir dein Okay, dann lösche ich die Datei.",
])("ends the turn: %j", async (reply) => expect(await kindsOf(reply)).toEqual([]))

test.each([
  { prompt: "Do only step 1, then stop so I can check." },
  { prompt: "Only plan, no changes." },
  { prompt: "Tell me what you would do. Don't change anything." },
  { prompt: "Make a plan for the change." },
  { prompt: "Say: Next, I'll edit the file." },
  { agent: "plan" },
])("an announcement ends the turn where the user wanted that: %j", async (settings) => {
  expect(await kindsOf("Next, I'll edit the file.", settings)).toEqual([])
})

test("reads the end of a very long reply", async () => {
  const text = Array.from({ length: 50_000 }, (_, at) => `I will ${at}`).join(" ")
  expect(await kindsOf(`${text}\n\nNow let me run the tests.`)).toEqual(["announced"])
})
