import fs from "node:fs"
import path from "node:path"
import type { Turn } from "../../scripts/sandbox/scripted-model"

/** One reply of a model and what should come of it. See test/cases/README.md. */
export interface Case {
  /** The file that it is from. */
  set: string
  id: string
  kind: string
  call?: { name: string; arguments: string }
  text?: string
  reasoning?: string
  finish?: string
  expect:
    | { outcome: "run"; calls: { tool: string; args: any }[] }
    | { outcome: "refuse"; mentions: string[] }
    | { outcome: "text" }
}

const directory = path.resolve(import.meta.dirname, "../cases")

export const cases: Case[] = fs
  .readdirSync(directory)
  .filter((name) => name.endsWith(".jsonl"))
  .sort()
  .flatMap((name) => {
    const lines = fs.readFileSync(path.join(directory, name), "utf8").trim().split("\n")
    return lines.map((line) => ({ ...JSON.parse(line), set: path.basename(name, ".jsonl") }))
  })

/** The project that the cases are written against. */
export const fixture = { "notes.txt": "alpha\nbeta\nbeta\ngamma\n", "src/app.ts": "export const answer = 41\n" }

export function turnOf({ call, text, reasoning, finish }: Case): Turn {
  return { calls: call && [{ name: call.name, args: call.arguments }], text, reasoning, finish }
}
