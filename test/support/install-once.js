import { spawnSync } from "node:child_process"
import fs from "node:fs"

/** Installs the exact versions in the package.json of a directory, given as a URL, unless they are already there. */
export function installOnce(directory, what) {
  const stamp = new URL("node_modules/.installed", directory)
  const manifest = fs.readFileSync(new URL("package.json", directory), "utf8")
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === manifest) return
  console.log(`Installing ${what} from npm, once`)
  // The log level is set because `npm run -s` would pass its silence on, errors included.
  const { status } = spawnSync("npm install --no-save --loglevel=error", {
    cwd: directory,
    shell: true,
    stdio: "inherit",
  })
  if (status !== 0) process.exit(status ?? 1)
  fs.writeFileSync(stamp, manifest)
}
