import { execFileSync } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { checkCall } from "../../plugin/features/files/check-call"
import { race } from "./timing"

const TEXTS = {
  code: (line: number) => `    const value${line} = compute(row, ${line * 7})\n`,
  "code, CRLF": (line: number) => `    const value${line} = compute(row, ${line * 7})\r\n`,
  "identical lines": () => "    const value = compute(row, 7)\n",
}
const ENDING = "    if (done) {\n        return finish(row)\n    }\n"

function checker(root: string) {
  const tools = {
    directory: root,
    root,
    pathKey: "filePath",
    expandsDollars: true,
    forcesCrlf: true,
    matchesBeforeAsking: true,
    resolve: (given: string) => path.resolve(root, given),
    resourceOf: (file: string) => path.relative(root, file),
  }
  const rules = async () => [{ action: "*", resource: "*", effect: "allow" as const }]
  return (outcome: string, tool: string, given: string, args = {}) =>
    async () => {
      const call = {
        tool,
        args,
        key: "filePath",
        given,
        wasStopped: false,
        rules,
        waitFor: async () => {},
        seen: () => undefined,
      }
      const verdict = await checkCall(call, tools)
      const got = verdict.outcome === "refused" ? "refused" : verdict.kinds.length ? "repaired" : "unchanged"
      if (got !== outcome) throw new Error(`${given} was ${got}, not ${outcome}`)
    }
}

async function edits(root: string) {
  const check = checker(root)
  const rows: Record<string, object> = {}
  for (const [name, lineOf] of Object.entries(TEXTS)) {
    for (const megabytes of [1, 10]) {
      let text = ""
      let count = 0
      while (text.length < megabytes * 1e6) text += lineOf(count++)
      fs.writeFileSync(
        path.join(root, "a.text"),
        text + (name.includes("CRLF") ? ENDING.replaceAll("\n", "\r\n") : ENDING),
      )
      const edit = (outcome: string, oldString: string) =>
        check(outcome, "edit", "a.text", { oldString, newString: oldString.replace("row", "next") })
      const lines = [3, 2, 1].map((back) => lineOf(count - back).replace("\r", "")).join("")
      const [reading, ...times] = await race(
        megabytes === 1 ? 21 : 5,
        () => fs.readFileSync(path.join(root, "a.text"), "utf8"),
        edit("unchanged", lines + ENDING),
        edit("repaired", (lines + ENDING).replace(/^ {4}/gm, "")),
        edit("refused", `${lines}    row = value\n`),
      )
      const [exact, dedented, miss] = times.map((time) => `${time.toFixed(1)} ms, ${(time / reading).toFixed(1)}x`)
      rows[`${name}, ${megabytes} MB`] = { reading: `${reading.toFixed(2)} ms`, exact, dedented, miss }
    }
  }
  console.log("Checking an edit, with the reading that it needs, beside reading the file (aims: exact 3x, miss 20x)")
  console.table(rows)
}

/** Single long lines, on which a careless regular expression takes quadratic time. */
const LONG_LINES = {
  "escaped JSON": '{\\"id\\":7,\\"text\\":\\"a b\\"},',
  prose: "Words go on and on, with no end in sight ",
}

async function longLines(root: string) {
  const check = checker(root)
  const rows: Record<string, object> = {}
  for (const [name, piece] of Object.entries(LONG_LINES)) {
    // A type of source file that has no parser, so that only the guard's own checks are timed.
    fs.writeFileSync(path.join(root, "a.sql"), "select 1;\nselect 2;\n")
    const write = (kilobytes: number) =>
      check("unchanged", "write", "a.sql", { content: `${piece.repeat((kilobytes * 1000) / piece.length)}\n` })
    const sizes = [50, 120, 500, 5000]
    const times = await race(5, ...sizes.map(write))
    rows[name] = Object.fromEntries(sizes.map((size, index) => [`${size} KB`, times[index].toFixed(1)]))
  }
  console.log("Checking a write of one long line over a file, in ms")
  console.table(rows)
}

async function paths(root: string) {
  for (let index = 0; index < 100_000; index++) {
    const folder = path.join(root, `p${index % 50}`, `d${index % 2000}`)
    if (index < 2000) fs.mkdirSync(folder, { recursive: true })
    fs.writeFileSync(path.join(folder, `f${index}.ts`), "")
  }
  execFileSync("git", ["init", "--quiet"], { cwd: root })
  execFileSync("git", ["add", "."], { cwd: root, stdio: "ignore" })
  const check = checker(root)
  const [right, rerooted, searched] = await race(
    5,
    check("unchanged", "read", "p7/d7/f7.ts"),
    check("repaired", "read", "/workspace/p7/d7/f7.ts"),
    check("repaired", "read", "f7.ts"),
  )
  console.log("A path in a project of 100,000 files, in ms")
  console.table({ right: right.toFixed(2), "wrong root": rerooted.toFixed(2), "no folders": searched.toFixed(0) })
}

export async function run() {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-bench-")))
  try {
    await edits(root)
    await longLines(root)
    await paths(root)
  } finally {
    fs.rmSync(root, { recursive: true })
  }
}
