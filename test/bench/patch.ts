import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { repository } from "../support/builds"
import { filesFrom } from "../support/real-checkout"
import { standIn } from "../support/stand-in"

const ROUNDS = 5

/** Each verb on the whole series, as a user runs it: a new Node process each time. */
export async function run() {
  const real = process.env.OPENCODE_CHECKOUT
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-bench-"))
  const verbs = [["check"], ["apply"], ["status"], ["export", "--out", path.join(root, "out")], ["revert"]]
  try {
    const files = real ? filesFrom(real) : standIn
    for (const [name, text] of Object.entries(files)) await Bun.write(path.join(root, name), text)
    const rounds = Array.from({ length: ROUNDS }, () => verbs.map((args) => timed([...args, root])))
    const median = (index: number, clock: "wall" | "cpu") =>
      Math.round(rounds.map((round) => round[index][clock]).sort((a, b) => a - b)[ROUNDS >> 1])
    console.log(`toolmend patch on ${real ? "a real checkout" : "the stand-in tree"} (aim: under 2000 ms)`)
    console.table(verbs.map(([verb], index) => ({ verb, ms: median(index, "wall"), "CPU ms": median(index, "cpu") })))
  } finally {
    fs.rmSync(root, { recursive: true })
  }
}

function timed(args: string[]) {
  const start = performance.now()
  const result = Bun.spawnSync(["node", path.join(repository, "scripts/toolmend.js"), "patch", ...args])
  if (!result.success) throw new Error(result.stderr.toString())
  return { wall: performance.now() - start, cpu: Number(result.resourceUsage.cpuTime.total) / 1000 }
}
