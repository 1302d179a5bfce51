// `npm test` runs the tests whose names lack the tag [full], and `npm run test:full` runs those that have it.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { createInterface } from "node:readline"
import { parseArgs } from "node:util"
import { executableOf, pinned } from "./builds/releases"

const { values, positionals: paths } = parseArgs({ options: { full: { type: "boolean" } }, allowPositionals: true })
const pattern = values.full ? String.raw`\[full\]` : String.raw`^(?![^]*\[full\])`

/**
 * Three processes keep two cores busy, since tests on OpenCode spend part of their time waiting.
 * `bun test --parallel` would isolate each file, and so start the shared servers anew for each.
 */
function lanes(): [name: string, args: string[]][] {
  if (paths.length) return [["tests", paths]]
  const shards = (count: number, ...folders: string[]) =>
    Array.from({ length: count }, (_, index): [string, string[]] => [
      `shard ${index + 1}`,
      [...folders, `--shard=${index + 1}/${count}`],
    ])
  return values.full ? shards(3, "./test/e2e", "./test/unit") : [["unit", ["./test/unit"]], ...shards(2, "./test/e2e")]
}

/** Bun's report on a file is printed once it is complete, so that those of different lanes do not mix. */
async function runLane(name: string, args: string[]) {
  const started = performance.now()
  const flags = ["--timeout=180000", "--pass-with-no-tests", `--test-name-pattern=${pattern}`]
  const child = spawn(process.execPath, ["test", ...flags, ...args], { stdio: ["ignore", "inherit", "pipe"] })
  const closed = once(child, "close")
  const report: string[] = []
  const failures = new Set<string>()
  const counts: string[] = []
  for await (const line of createInterface(child.stderr)) {
    if (/^\S+\.test\.ts:$/.test(line)) console.log(report.splice(0).join("\n"))
    if (line.startsWith("(fail)")) failures.add(line)
    if (/^ *\d+ (?:pass|skip|fail|errors?)$/.test(line)) counts.push(line.trim())
    report.push(line)
  }
  console.log(report.join("\n"))
  const [code, signal] = await closed
  if (code !== 0) process.exitCode = 1
  const seconds = Math.round((performance.now() - started) / 1000)
  const ending = code === 0 ? "" : `, and ended with ${signal ?? `exit code ${code}`}`
  return [`${name}: ${counts.join(", ") || "no tests"} in ${seconds} s${ending}`, ...failures].join("\n  ")
}

// The lanes would otherwise each install a release as they first need it, into the same directory.
for (const version of [pinned.v1, pinned.v2, ...(values.full ? [pinned.old] : [])]) executableOf(version)

const summaries = await Promise.all(lanes().map(([name, args]) => runLane(name, args)))
console.log(`\n${summaries.join("\n")}`)
