import fs from "node:fs"
import path from "node:path"
import spawn from "cross-spawn"
import { releases } from "./package.json"

/** The oldest release that is tested, and the newest of each major. */
export const pinned = releases

export const majorOf = (version: string): 1 | 2 => (version.startsWith("1.") ? 1 : 2)

/**
 * The npm package that holds this platform's executable of a major.
 * The packages that users install would bring up to four variants of it, at about 200 MB each.
 */
export function packageOf(major: 1 | 2) {
  const platform = `${process.platform === "win32" ? "windows" : process.platform}-${process.arch}`
  return major === 1 ? `opencode-${platform}` : `@opencode/cli-${platform}`
}

/** The executable of a release, which is installed under `parent` when it is first asked for. */
export function executableOf(version: string, parent = import.meta.dirname) {
  const name = packageOf(majorOf(version))
  const directory = path.join(parent, version)
  const executable = path.join(directory, "node_modules", name, "bin", "opencode")
  const stamp = path.join(directory, "node_modules/.installed")
  if (!fs.existsSync(stamp)) {
    console.log(`Installing OpenCode ${version} from npm, once`)
    fs.mkdirSync(directory, { recursive: true })
    // The log level is set because `npm run -s` would pass its silence on, errors included.
    const flags = ["--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error"]
    const npm = spawn.sync("npm", ["install", "--prefix", directory, ...flags, `${name}@${version}`], {
      stdio: "inherit",
    })
    if (npm.status !== 0) throw new Error(`npm could not install ${name}@${version}`)
    fs.writeFileSync(stamp, "")
  }
  return process.platform === "win32" ? `${executable}.exe` : executable
}
