// Installs the released OpenCode builds, unless the ones in the lockfile are already there.
import { spawnSync } from "node:child_process"
import fs from "node:fs"

const here = new URL(".", import.meta.url)
const stamp = new URL("node_modules/.installed-lock", here)
const lock = fs.readFileSync(new URL("package-lock.json", here), "utf8")

if (!fs.existsSync(stamp) || fs.readFileSync(stamp, "utf8") !== lock) {
  console.log("Installing OpenCode 1.18.21, 1.19.5 and 2.2.5 from npm (once, about 1.5 GB)")
  const { status } = spawnSync("npm ci", { cwd: here, shell: true, stdio: "inherit" })
  if (status !== 0) process.exit(status ?? 1)
  fs.writeFileSync(stamp, lock)
}
