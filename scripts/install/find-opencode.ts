import { spawnSync } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import type { Build } from "../sandbox/sandbox"

export interface OpenCode extends Build {
  /** Missing when the program does not run, or names no version. */
  version?: string
}

/** The OpenCode that the user would start: `wanted`, or the one on PATH or where its installer puts it. */
export function findOpenCode(wanted?: string): OpenCode | undefined {
  const directories = [...(process.env.PATH ?? "").split(path.delimiter), path.join(os.homedir(), ".opencode", "bin")]
  const executable = (wanted ? [wanted] : ["opencode", "opencode2"])
    .flatMap((name) => (path.basename(name) === name ? directories.map((each) => path.join(each, name)) : name))
    .flatMap((file) => [path.resolve(file), path.resolve(`${file}.exe`)])
    .find((file) => fs.existsSync(file) && fs.statSync(file).isFile())
  if (!executable) return undefined

  const { stdout } = spawnSync(executable, ["--version"], { encoding: "utf8", timeout: 60_000, stdio: "pipe" })
  // A source build calls itself "local" or 0.0.0-<branch>. Only 2.x puts its name first.
  const [, named, version] = /^(opencode v)?(\d+\.\d+\.\d+\S*|local)\s*$/m.exec(stdout ?? "") ?? []
  return { executable, version, major: named || Number.parseInt(version ?? "") >= 2 ? 2 : 1 }
}
