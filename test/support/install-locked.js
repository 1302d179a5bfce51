import { spawnSync } from "node:child_process"
import fs from "node:fs"

/** Runs `npm ci` in a directory, given as a URL, unless what its lockfile names is already there. */
export function installLocked(directory, what) {
  const stamp = new URL("node_modules/.installed-lock", directory)
  const lock = fs.readFileSync(new URL("package-lock.json", directory), "utf8")
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === lock) return
  console.log(`Installing ${what} from npm, once`)
  const { status } = spawnSync("npm ci", { cwd: directory, shell: true, stdio: "inherit" })
  if (status !== 0) process.exit(status ?? 1)
  fs.writeFileSync(stamp, lock)
}
