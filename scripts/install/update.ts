import fs from "node:fs"
import path from "node:path"
import { parseArgs } from "node:util"
import spawn from "cross-spawn"
import { dataDirectory } from "../../plugin/runtime/paths"
import { UserError, type Command } from "../cli/command"
import { manifest } from "../cli/package"
import { contentOf } from "./draft"
import { copiesIn } from "./plan"
import { replaceFile } from "./replace-file"
import { readSetup } from "./setup"

/** npm does not record where a global package came from. */
const SOURCE_FILE = path.join(dataDirectory, "toolmend-source")

export const update: Command = {
  help: `Usage: toolmend update [clone, tarball or git URL]

Updates this command with npm, and then the plugin that serves this directory.
The source is remembered for next time. A clone is taken as it stands, without a pull.

Example:
  toolmend update ~/src/toolmend`,

  async run(args) {
    const [given, ...extra] = parseArgs({ args, allowPositionals: true }).positionals
    const source = given && fs.existsSync(given) ? path.resolve(given) : (given ?? contentOf(SOURCE_FILE)?.trim())
    if (!source || extra.length) throw new UserError("name one clone, tarball or git URL. See toolmend update --help.")
    // A bare word would have npm fetch whichever package has that name.
    if (!fs.existsSync(source) && !/^[\w+@.-]+:./.test(source)) throw new UserError(`${source} does not exist.`)
    const [{ name }] = JSON.parse(npm("pack", "--dry-run", "--json", "--ignore-scripts", "--", source)) as [
      { name: string },
    ]
    if (name !== manifest.name) throw new UserError(`${source} is not toolmend, but the package ${name}.`)

    // Without --install-links, npm would link to a clone.
    npm("install", "--global", "--install-links", "--", source)
    replaceFile(SOURCE_FILE, `${source}\n`, 0o600)
    console.log("Updated the toolmend command.")

    const setup = readSetup(process.cwd())
    const scope = (["global", "project"] as const).find((each) => copiesIn(setup, each).length)
    if (!scope) {
      console.log("No plugin is installed here. To add it: toolmend install")
      return 0
    }
    // The updated command installs the plugin, since this process still runs the old code.
    const command = path.join(npm("root", "--global").trim(), manifest.name, "scripts", "toolmend.js")
    return spawn.sync(process.execPath, [command, "install", `--${scope}`], { stdio: "inherit" }).status ?? 2
  },
}

function npm(...args: string[]): string {
  const { status, stdout, error } = spawn.sync("npm", args, { encoding: "utf8", stdio: ["inherit", "pipe", "inherit"] })
  if (status !== 0)
    throw new UserError(`npm ${args[0]} failed${error ? `: ${error.message}` : ""}. The plugin is as it was.`)
  return stdout
}
