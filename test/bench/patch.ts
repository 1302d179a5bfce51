import { execFileSync } from "node:child_process"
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
  const times = new Map(verbs.map(([verb]) => [verb, [] as number[]]))
  try {
    for (const [name, text] of Object.entries(real ? filesFrom(real) : standIn))
      await Bun.write(path.join(root, name), text)
    for (let round = 0; round < ROUNDS; round++) {
      for (const [verb, ...options] of verbs) {
        const start = performance.now()
        execFileSync("node", [path.join(repository, "scripts/toolmend.js"), "patch", verb, root, ...options])
        times.get(verb)!.push(Math.round(performance.now() - start))
      }
    }
  } finally {
    fs.rmSync(root, { recursive: true })
  }
  console.log(
    `toolmend patch on ${real ? "a real checkout" : "the stand-in tree (set OPENCODE_CHECKOUT)"}; aim: under 2000 ms`,
  )
  const summary = (all: number[]) => ({
    "median ms": all.toSorted((a, b) => a - b)[ROUNDS >> 1],
    "slowest ms": Math.max(...all),
  })
  console.table(Object.fromEntries([...times].map(([verb, all]) => [verb, summary(all)])))
}
