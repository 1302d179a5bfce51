// Tries the newest 1.x and 2.x on npm, or the versions given, and says what has become of each patch and each hook.
import { execFileSync } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { compareVersions } from "../../scripts/install/release"
import { loadSeries } from "../../scripts/patch/series"
import { repository } from "../support/builds"
import { hookVerdicts, patchVerdicts, type Verdict } from "../support/released/verdicts"
import { executableOf, majorOf, packageOf, pinned } from "./releases"

function newest(major: 1 | 2): string {
  const args = ["view", `${packageOf(major)}@${major}`, "version", "--json", "--loglevel=error"]
  const versions: string[] = [JSON.parse(execFileSync("npm", args, { encoding: "utf8" }))].flat()
  return versions.sort(compareVersions).at(-1)!
}

function print({ name, state, why }: Verdict): void {
  console.log(`  ${name.padEnd(38)}${state}${why ? `: ${why}` : ""}`)
  if (state === "broken") process.exitCode = 1
}

const given = process.argv.slice(2)
if (!given.every((version) => /^[12]\.\d+\.\d+$/.test(version))) {
  console.error("Usage: npm run keep-up [-- <version of 1.x or 2.x>...]")
  process.exit(2)
}

for (const version of given.length ? given : [newest(1), newest(2)]) {
  const major = majorOf(version)
  const pin = pinned[`v${major}`]
  console.log(`OpenCode ${version}${version === pin ? "" : `, where test/builds/package.json pins ${pin}`}`)
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-release-"))
  try {
    const release = { executable: executableOf(version, version === pin ? undefined : directory), major }
    const series = loadSeries(repository, major)
    const obsolete: string[] = []
    for await (const verdict of patchVerdicts(release, series)) {
      print(verdict)
      if (verdict.state === "no longer needed") obsolete.push(verdict.name)
    }
    for (const verdict of await hookVerdicts(release, series, obsolete)) print(verdict)
  } finally {
    fs.rmSync(directory, { recursive: true })
  }
}
