import os from "node:os"
import path from "node:path"
import spawn from "cross-spawn"
import which from "which"
import type { Build } from "../sandbox/sandbox"

export interface OpenCode extends Build {
  /** Missing when the program does not run, or names no version. */
  version?: string
}

/** The OpenCode that the user would start: `wanted`, or the one on PATH or where its installer puts it. */
export function findOpenCode(wanted?: string): OpenCode | undefined {
  const searched = [process.env.PATH, path.join(os.homedir(), ".opencode", "bin")].filter(Boolean).join(path.delimiter)
  const found = (wanted ? [wanted] : ["opencode", "opencode2"])
    .map((name) => which.sync(name, { path: searched, nothrow: true }))
    .find(Boolean)
  if (!found) return undefined

  const executable = path.resolve(found)
  const { stdout } = spawn.sync(executable, ["--version"], { encoding: "utf8", timeout: 60_000, stdio: "pipe" })
  // A source build calls itself "local" or 0.0.0-<branch>. Only 2.x puts its name first.
  const [, named, version] = /^(opencode v)?(\d+\.\d+\.\d+\S*|local)\s*$/m.exec(stdout ?? "") ?? []
  return { executable, version, major: named || Number.parseInt(version ?? "") >= 2 ? 2 : 1 }
}
