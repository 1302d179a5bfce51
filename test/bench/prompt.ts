/**
 * What a session costs a real llama.cpp, stock beside toolmend. Real OpenCode plays it against a scripted model, so that
 * both sides have the same conversation, and a fresh llama-server then evaluates the same requests in order.
 */
import assert from "node:assert"
import fs from "node:fs"
import os from "node:os"
import type { ChatRequest, ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { playIn, sandboxFor, stock, withPlugin, type Target } from "../support/builds"
import { call, inDialect } from "../support/dialect"
import { startServer } from "../support/real-servers"
import { serve, windowServers } from "../support/window-servers"

const { LLAMA_SERVER = "llama-server", LLAMA_MODEL, LLAMA_TEMPLATE } = process.env
/** Stock's session fits, and toolmend turns its short prompt on by itself. */
const WINDOW = 16_384
const CLOCK_TICKS_PER_SECOND = 100

const SOURCE = Array.from({ length: 60 }, (_, n) => `export const limit${n} = ${n * 37}\n`).join("")
const STALL: ScriptedReply = { text: "The limit is on line 3. Now I'll update the file:" }
const ANSWER: ScriptedReply = { text: "It is already right, so nothing needs to change." }

/** The session's requests, step by step. 2.x can send two for a switch of agents. */
async function record(target: Target) {
  const box = sandboxFor(target)
  const { other } = serve(windowServers["llama.cpp"](() => WINDOW))
  const say = async (prompt: string, turns: ScriptedReply[], args: string[]) =>
    (await playIn(box, target, { prompt, args, other, turns: inDialect(target, turns) })).requests
  const goOn = (prompt: string, agent: string) => say(prompt, [ANSWER], ["--continue", "--agent", agent])
  try {
    box.write({ "limits.ts": SOURCE })
    const read = call("read", { filePath: "limits.ts" })
    const [first, second, ...retries] = await say("Check limit2 in limits.ts.", [read, STALL, ANSWER], [])
    assert.equal(retries.length, target.plugin ? 1 : 0)
    return {
      "first request": [first],
      "after a read": [second],
      // Stock does not ask again, so its user has to.
      "second try": target.plugin ? retries : await goOn("continue", "build"),
      // Some templates render a turn anew at the next prompt, whatever the agent. That is not a cost of the switch.
      "next prompt": await goOn("And limit3?", "build"),
      "to plan": await goOn("And limit4?", "plan"),
      "back to build": await goOn("And limit5?", "build"),
    }
  } finally {
    box.remove()
  }
}

function cpuSeconds(pid: number) {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ")
  return (Number(fields[11]) + Number(fields[12])) / CLOCK_TICKS_PER_SECOND
}

/** Gives the tokens that the server had to evaluate. It asks for one token, so the time it takes is that to the first. */
async function evaluate(baseURL: string, request: ChatRequest): Promise<number> {
  const limits = { stream: false, stream_options: undefined, max_tokens: 1, max_completion_tokens: 1 }
  const init = { method: "POST", body: JSON.stringify({ ...request, ...limits }), timeout: false }
  const response = await fetch(`${baseURL}/chat/completions`, init)
  const reply = await response.json()
  assert(response.ok, JSON.stringify(reply))
  return reply.timings.prompt_n
}

async function measure(target: Target, model: string) {
  const session = await record(target)
  const template = LLAMA_TEMPLATE ? ["--chat-template-file", LLAMA_TEMPLATE] : []
  const flags = `--jinja --flash-attn on --threads 1 --parallel 1 --ctx-size ${WINDOW} --host 127.0.0.1`.split(" ")
  using server = await startServer(os.tmpdir(), "/health", (port) => ({
    command: [LLAMA_SERVER, "--model", model, "--port", String(port), ...flags, ...template],
    env: { MKL_NUM_THREADS: "1", OMP_NUM_THREADS: "1" },
  }))
  const costs = new Map<string, { tokens: number; seconds: number; cpu: number }>()
  for (const [step, requests] of Object.entries(session)) {
    const [start, cpuBefore] = [performance.now(), cpuSeconds(server.pid)]
    let tokens = 0
    for (const request of requests) tokens += await evaluate(server.baseURL, request)
    costs.set(step, { tokens, seconds: (performance.now() - start) / 1000, cpu: cpuSeconds(server.pid) - cpuBefore })
  }
  return costs
}

export async function run() {
  if (!LLAMA_MODEL) {
    console.log("Skipped. Set LLAMA_MODEL to a GGUF file, LLAMA_SERVER if llama-server is not on PATH,")
    console.log("and LLAMA_TEMPLATE to a chat template if the model's own does not render tools.")
    return
  }
  for (const major of ["v1", "v2"] as const) {
    const [plain, ours] = [await measure(stock[major], LLAMA_MODEL), await measure(withPlugin[major], LLAMA_MODEL)]
    const rows = [...plain].map(([step, before]) => {
      const after = ours.get(step)!
      return {
        step,
        "tokens, stock": before.tokens,
        "tokens, toolmend": after.tokens,
        "first token, s": `${before.seconds.toFixed(1)} -> ${after.seconds.toFixed(1)}`,
        "CPU, s": `${before.cpu.toFixed(1)} -> ${after.cpu.toFixed(1)}`,
        "CPU ratio": (after.cpu / before.cpu).toFixed(2),
      }
    })
    console.log(`${withPlugin[major].name}${major === "v1" ? " (aim for the first request: a ratio <= 0.33)" : ""}`)
    console.table(rows)
  }
}
