// Plays the same bad tool calls to a real OpenCode twice, without and with toolmend, and shows what came of them.
import type { ScriptedReply } from "../scripts/sandbox/scripted-model"
import { pinned } from "./builds/releases"
import { play, stock, withPlugin } from "./support/builds"
import { call } from "./support/dialect"

const files = {
  "cart.py":
    "def total(items):\n    amount = 0\n    for item in items:\n        amount += item.price\n    return amount\n",
  "config.ts": "export const retries = 1\n",
  "notes.txt": "alpha\nbeta\ngamma\n",
}

const STEPS: [what: string, turn: ScriptedReply][] = [
  [
    "An edit that lost its indentation",
    call("edit", {
      filePath: "cart.py",
      oldString: "for item in items:\n    amount += item.price",
      newString: "for item in items:\n    amount += item.price * item.count",
    }),
  ],
  ["Wrong keys", call("write", { fileContent: "hi\n", path: "hello.txt" })],
  [
    "Another agent's tool name, and loose JSON",
    call("str_replace", "{path: 'config.ts', old_str: '1', new_str: '3',}"),
  ],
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

console.log(`Running OpenCode ${pinned.v1} against a scripted model, stock and then with toolmend...`)
const runs = { stock: await play(stock.v1, { files, turns }), toolmend: await play(withPlugin.v1, { files, turns }) }

STEPS.forEach(([what, { calls, text }], index) => {
  const [sent] = calls ?? []
  const args = typeof sent?.args === "string" ? sent.args : JSON.stringify(sent?.args)
  console.log(`\n${index + 1}. ${what}\n   model     ${clip(text ?? `${sent.name} ${args}`)}`)
  for (const [name, { results }] of Object.entries(runs)) {
    console.log(`   ${name.padEnd(9)} ${clip(results[index] ?? "(nothing ran, and the turn ended)")}`)
  }
})

const COLUMN = 42
for (const name of new Set(Object.values(runs).flatMap((run) => Object.keys(run.files)))) {
  const [left, right] = Object.values(runs).map((run) => (run.files[name] ?? "(missing)").trimEnd().split("\n"))
  console.log(`\n${`${name} on stock`.padEnd(COLUMN)}with toolmend`)
  for (let line = 0; line < Math.max(left.length, right.length); line++) {
    console.log(`| ${left[line] ?? ""}`.padEnd(COLUMN) + `| ${right[line] ?? ""}`.trimEnd())
  }
}
console.log(`\ntoolmend's log\n\n${runs.toolmend.log}`)
process.exitCode = Object.values(runs).every(({ code }) => code === 0) ? 0 : 1
