import { parseArgs } from "node:util"
import { UserError, type Command } from "../cli/command"
import { findOpenCode } from "../install/find-opencode"
import { examine } from "./examine"
import { render } from "./screen"

export const doctor: Command = {
  help: `Usage: toolmend doctor [--json] [--opencode <executable>]

Says what is wrong with OpenCode as it would start in this directory, and how to fix it.
It runs OpenCode against a scripted model in a throwaway project, has it judge a copy
of each config, asks your local servers for their windows, and sums up toolmend's log.
It changes none of your files.

  --json                   The whole report, for scripts
  --opencode <executable>  Check this one, not the one on PATH

Exit code: 0 with no problem (there may be warnings), 1 with a problem, 2 if it could not run.

Example:
  toolmend doctor --opencode ~/bin/opencode-patched`,

  async run(args) {
    const { values } = parseArgs({ args, options: { json: { type: "boolean" }, opencode: { type: "string" } } })
    const opencode = findOpenCode(values.opencode)
    if (values.opencode && !opencode) throw new UserError(`there is no program ${JSON.stringify(values.opencode)}.`)
    if (process.stderr.isTTY && opencode) console.error("Running OpenCode against a scripted model...\n")
    const report = await examine(process.cwd(), opencode)
    console.log(values.json ? JSON.stringify(report, null, 2) : render(report))
    return report.ok ? 0 : 1
  },
}
