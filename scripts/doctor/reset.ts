import { parseArgs } from "node:util"
import { tokens } from "../../plugin/features/context/advice"
import { readStore, resetLowered } from "../../plugin/features/context/store"
import { UserError, type Command } from "../cli/command"
import { printable } from "../cli/style"

export const reset: Command = {
  help: `Usage: toolmend reset [provider/model]

Forgets the compaction point that was lowered after a model sent empty calls.
With no model, forgets them all. A running OpenCode follows from its next prompt.

Example:
  toolmend reset ollama/qwen3:8b`,

  async run(args) {
    const [name, ...extra] = parseArgs({ args, allowPositionals: true }).positionals
    if (extra.length || name?.includes("/") === false) {
      throw new UserError("name one model, as provider/model, or none for all. See toolmend reset --help.")
    }
    const stored = storedNames()
    const lines = resetLowered(name).map(
      (point) => `Forgot ${point.name}'s lowered point of ${tokens(point.compactAt)}.`,
    )
    const others = stored.length ? ` These have one: ${stored.join(", ")}.` : ""
    const none = name ? `${name} has no lowered compaction point.${others}` : "No compaction point has been lowered."
    console.log(printable(lines.join("\n") || none))
    return 0
  },
}

function storedNames(): string[] {
  try {
    return [...new Set(readStore().lowered.map((point) => point.name))]
  } catch (error) {
    throw new UserError((error as Error).message)
  }
}
