import { expect, test } from "bun:test"
import { announcesStep } from "../../../plugin/features/retry/announced-step"

const TASK = "Change the answer in src/app.ts to 42."

test.each([
  "I see the constant. Now let me update it:",
  "I'll edit src/app.ts now.",
  "Now I will edit the file:",
  "Let me check the tests.",
  "Got it. I’m going to quickly rewrite `app.ts` for you.",
  "**Next, the config:**\r\n",
  "I'll update the constant. This will fix the test.",
  "Let me read the file. One moment, please.",
  "Let me check if the file exists.",
  "I'll make the change now.",
  "The value is 41. I need to change it to 42.",
  "Updating the file now...",
  "Applying the fix.",
  "Okay, proceeding with the edit...",
  "I'm now editing src/app.ts.",
  "One moment while I update the file.",
  "The next step is to update the constant.",
  "Why does it fail? Let me look at the log:",
  "I'll run the tests:\n\n```bash\nnpm test\n```",
  "I'll do the following:\n1. Read the file\n2. Change the value",
  "我看到了这个常量。现在让我修改它。",
  "接下来我将更新配置文件。请稍等。",
  "现在运行测试。",
  "まず、ファイルを確認します。",
  "定数を見つけました。値を修正します。",
  "이제 파일을 수정하겠습니다.",
  "Вижу константу. Сейчас исправлю файл.",
  "Давайте проверим тесты.",
  "Ahora voy a actualizar el archivo.",
  "Agora vou verificar os testes.",
  "Je vais maintenant modifier le fichier.",
  "Ich werde jetzt die Datei ändern.",
  "Jetzt aktualisiere ich die Datei.",
  "Ora aggiorno il file.",
  "Şimdi dosyayı güncelliyorum:",
])("announces: %j", (reply) => expect(announcesStep(reply, TASK)).toBe(true))

test.each([
  "",
  "It is 41.",
  "I can change it to 42, or read it from the environment. Which do you prefer?",
  "My plan is one edit on line 1. I'll make it once you confirm.",
  "It is 41. Let me know if you want it changed, and I'll do it.",
  "Shall I go on?\n\nI'll start with the tests.",
  "Send me the log. Then I'll fix it.",
  "This deletes data, so I need your approval. I'll run it afterwards.",
  "I'll check the file first. Done: the answer is now 42.",
  "Done. I'll leave the tests as they are.",
  "Understood. I'll use tabs from now on.",
  "I won't edit that file.",
  "Let me confirm: the value is 41.",
  "I'll make a note of that.",
  "Changing the constant alters the output.",
  "Let me explain. The value comes from the environment.",
  "Please paste the error here:",
  'The log ends with "Let me check the tests."',
  "The model wrote:\n\n> Now I'll update the file:",
  "The loop starts like this:\n\n```python\nfor x in xs:",
  "Run this:\n\n```bash\nnpm test\n```",
  "Changes:\n- Set the answer to 42\n- Updated the test",
  "Running the tests now shows no failure.",
  "已经改好了。如果需要，我来添加测试。",
  "确认后我将修改文件。",
  "现在运行测试即可。",
  "この関数は値を更新します。",
  "よろしければ、ファイルを修正します。",
  "알겠습니다.",
  "승인해 주시면 수정하겠습니다.",
  "Если хотите, я исправлю и тесты.",
  "Теперь приложение работает.",
  "Si quieres, voy a actualizar el archivo.",
  "Vou aguardar sua confirmação.",
  "Je vais le modifier dès que vous confirmez.",
  "Lass mich wissen, ob ich die Datei ändern soll.",
  "Fammi sapere se vuoi altro.",
])("ends the turn: %j", (reply) => expect(announcesStep(reply, TASK)).toBe(false))

test.each([
  ["Make a plan for the change.", "First I'll edit line 1. Then I'll run the tests."],
  ["Tell me what you would do. Don't change anything.", "I'll edit src/app.ts."],
  ["What are your next steps?", "I'll do this:\n1. Edit the file\n2. Run the tests"],
  ["先给我一个计划", "我将修改第一行。"],
  ["Translate to English: Je vais modifier le fichier.", "I will edit the file."],
  ["Say: Let me check the tests.", "Let me check the tests."],
  ["この関数は何をしますか？", "設定ファイルを読み込みます。"],
])("is what the user asked for: %j", (request, reply) => {
  expect(announcesStep(reply, request)).toBe(false)
  expect(announcesStep(reply, TASK)).toBe(true)
})

test("a plan is not yet given when the model is about to look, or is told to carry it out", () => {
  expect(announcesStep("Let me read the code first.", "Make a plan for the change.")).toBe(true)
  expect(announcesStep("I'll edit src/app.ts now.", "Go ahead with the plan.")).toBe(true)
})

test("reads the end of a very long reply", () => {
  expect(announcesStep(`${"I will ".repeat(500_000)}\n\nNow let me run the tests.`, "a ".repeat(500_000))).toBe(true)
})
