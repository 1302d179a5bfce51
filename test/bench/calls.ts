import assert from "node:assert"
import { execFileSync } from "node:child_process"
import { jsonrepair } from "jsonrepair"
import { repairCall } from "../../plugin/features/calls/repair-call"
import { eventsOf, type ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { streamOf } from "../support/repair"
import { pipelineWith } from "../support/pipeline"
import { builtInTools, requestOffering } from "../support/tools"
import { race } from "./timing"

const MB = 1_000_000
/** Numbered, since the same lines over and over would be stopped as repetition. */
const lines = (at: number) =>
  `export function greet${at}(name: string) {\n  const content = { "greeting": \`Hello ${at * 7}, \${name}\` }\n\treturn /\\w+/.test(name) ? content : "none ${at * 13}"\n}\n`
const source = (size: number) => Array.from({ length: size / lines(1000).length }, (_, at) => lines(at)).join("")
const valid = (size: number) => JSON.stringify({ filePath: "a.ts", content: source(size) })
/** Raw line breaks, a bare key and a trailing comma. */
const broken = (size: number) => `{filePath: "a.ts", "content": "${source(size).replace(/["\\]/g, "\\$&")}",}`

function repair(text: string, outcome: string) {
  assert.equal(repairCall({ name: "write", arguments: text }, builtInTools).outcome, outcome)
}

function networkPieces(turn: ScriptedReply, eventsInAPiece: number) {
  const events = eventsOf(turn, "call", 4)
  const count = Math.ceil(events.length / eventsInAPiece)
  return Array.from({ length: count }, (_, at) =>
    Buffer.from(events.slice(at * eventsInAPiece, (at + 1) * eventsInAPiece).join("")),
  )
}

async function merelyParse(pieces: Uint8Array[]) {
  const decoder = new TextDecoder()
  let rest = ""
  for await (const bytes of streamOf(pieces)) {
    const events = (rest + decoder.decode(bytes, { stream: true })).split("\n\n")
    rest = events.pop()!
    for (const event of events) if (event !== "data: [DONE]") JSON.parse(event.slice(6))
  }
}

async function repairStream(pieces: Uint8Array[]) {
  const { respond, logged } = pipelineWith()
  const reader = (await respond(requestOffering(), async () => new Response(streamOf(pieces)))).body!.getReader()
  while (!(await reader.read()).done);
  assert(!logged.some(({ event }) => event === "retry" || event === "refused"))
}

const row = (what: string, ours: number, other: number, aim: string) => ({
  what,
  "ours, ms": ours.toFixed(2),
  "other, ms": other.toFixed(2),
  "ours / other": (ours / other).toFixed(3),
  aim,
})

async function ratios() {
  const [whole, damaged] = [valid(MB), broken(MB)]
  assert.equal(JSON.parse(jsonrepair(damaged)).content, source(MB))
  const [check, parse] = await race(
    101,
    () => repair(whole, "unchanged"),
    () => JSON.parse(whole),
  )
  const [ours, rival] = await race(
    5,
    () => repair(damaged, "repaired"),
    () => jsonrepair(damaged),
  )
  const rows = [
    row("valid 1 MB call : JSON.parse", check, parse, "<= 2"),
    row("broken 1 MB call : jsonrepair", ours, rival, "<= 0.2"),
  ]
  const turns = { prose: { text: source(MB / 10) }, call: { calls: [{ name: "write", args: valid(MB / 10) }] } }
  for (const [name, turn] of Object.entries(turns)) {
    for (const events of [1, 50]) {
      const pieces = networkPieces(turn, events)
      const [ours, plain] = await race(
        15,
        () => repairStream(pieces),
        () => merelyParse(pieces),
      )
      rows.push(row(`100 KB ${name}, ${events} event(s) a read : parsing events`, ours, plain, "<= 2"))
    }
  }
  console.table(rows)
}

const WORKLOADS: Record<string, (size: number) => () => unknown> = {
  "broken write": (size) => {
    const text = broken(size)
    return () => repair(text, "repaired")
  },
  "todo list with wrong keys": (size) => {
    const item = '{task: "Count the notes and check the answer", state: "pending"},'
    const call = { name: "todowrite", arguments: `{todos: [${item.repeat(size / item.length)}]}` }
    return () => assert.equal(repairCall(call, builtInTools).outcome, "repaired")
  },
  "write as Qwen text": (size) => {
    const text = `<function=write>\n<parameter=filePath>\na.ts\n</parameter>\n<parameter=content>\n${source(size)}\n</parameter>\n</function>`
    const pieces = eventsOf({ text }, "call", 1000)
    return () => repairStream(pieces.map((piece) => Buffer.from(piece)))
  },
}

/** Each measurement has a process of its own, so that it cannot reuse another's memory. */
function scaling() {
  const measure = (name: string, size: number) =>
    execFileSync(process.execPath, [import.meta.filename, name, `${size}`], { encoding: "utf8" }).trim()
  const sizes = { "100 KB": MB / 10, "1 MB": MB, "10 MB": 10 * MB }
  console.log("Time, and growth of the process's resident memory")
  console.table(
    Object.keys(WORKLOADS).map((what) => ({
      what,
      ...Object.fromEntries(Object.entries(sizes).map(([label, size]) => [label, measure(what, size)])),
    })),
  )
}

export async function run() {
  await ratios()
  scaling()
}

if (import.meta.main) {
  const [name, size] = process.argv.slice(2)
  await WORKLOADS[name](10_000)()
  const task = WORKLOADS[name](Number(size))
  const [start, before] = [performance.now(), process.memoryUsage.rss()]
  await task()
  const grown = (process.memoryUsage.rss() - before) / MB
  console.log(`${(performance.now() - start).toFixed(1)} ms, ${grown.toFixed(0)} MB`)
}
