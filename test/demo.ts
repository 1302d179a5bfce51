// Plays the same bad tool calls to a real OpenCode twice, without and with toolmend, and shows what came of them.
import type { Turn } from "../scripts/sandbox/scripted-model"
import { play, stock, withPlugin } from "./support/builds"
import { call } from "./support/dialect"

const files = { "notes.txt": "alpha\nbeta\ngamma\n", "config.ts": "export const retries = 1\n" }

const STEPS: [what: string, turn: Turn][] = [
  ["Wrong keys", call("write", { fileContent: "hi\n", path: "hello.txt" })],
  [
    "Another agent's tool name, and loose JSON",
    call("str_replace", "{path: 'config.ts', old_str: '1', new_str: '3',}"),
  ],
  ["No arguments", call("write", {})],
  [
    "Cut off at the output limit, and closed by the server",
    { ...call("write", { filePath: "notes.txt", content: "alp" }), finish: "length" },
  ],
  [
    "A call written as text",
    {
      text: "<tool_call><function=write><parameter=filePath>todo.md</parameter><parameter=content>- ship</parameter></function></tool_call>",
    },
  ],
]

const clip = (text: string) => text.replace(/\s+/g, " ").replace(/^(.{130}).+/, "$1...")
const turns = STEPS.map(([, turn]) => turn)

console.log("Running OpenCode 1.19.5 against a scripted model, stock and then with toolmend...")
const runs = { stock: await play(stock.v1, { files, turns }), toolmend: await play(withPlugin.v1, { files, turns }) }
const sideBySide = (describe: (run: typeof runs.stock) => string) => {
  for (const [name, run] of Object.entries(runs)) console.log(`   ${name.padEnd(9)} ${describe(run)}`)
}

STEPS.forEach(([what, { calls, text }], index) => {
  const [sent] = calls ?? []
  const args = typeof sent?.args === "string" ? sent.args : JSON.stringify(sent?.args)
  console.log(`\n${index + 1}. ${what}\n   model     ${clip(text ?? `${sent.name} ${args}`)}`)
  sideBySide(({ results }) => clip(results[index] ?? "(nothing ran, and the turn ended)"))
})

console.log("\nThe files afterwards")
for (const name of new Set(Object.values(runs).flatMap((run) => Object.keys(run.files)))) {
  console.log(`\n${name}${name in files ? ` (was ${JSON.stringify(files[name])})` : ""}`)
  sideBySide((run) => (name in run.files ? JSON.stringify(run.files[name]) : "(missing)"))
}
console.log(`\ntoolmend's log\n\n${runs.toolmend.log}`)
process.exitCode = Object.values(runs).every(({ code }) => code === 0) ? 0 : 1
