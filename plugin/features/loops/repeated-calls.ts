import fs from "node:fs"
import path from "node:path"
import type { Call } from "../calls/mend-call"
import { isRecord } from "../../runtime/json-schema"
import type { ToolCall } from "../../pipeline/session"
import { READ_ONLY_TOOLS, SHELL_TOOLS } from "../../pipeline/built-in-tools"
import { LoopState } from "./state"

const TWIN =
  "This call is identical to the one before it in your reply, so it was run only once. " +
  "If you do mean to run it twice, send it again in your next reply."
const INSERTED =
  "You have already made this edit, and the file still has it. Nothing was changed, because the same text would go in twice. " +
  "If you do want it twice, read the file and put the text that you added in oldString."

/** What makes two calls the same: their arguments in any order, without a command's label. */
export function identityOf(tool: string, args: unknown): string {
  if (!isRecord(args)) return `${tool} ${JSON.stringify(args)}`
  const entries = Object.entries(args).filter(([key]) => key !== "description" || !SHELL_TOOLS.has(tool))
  return `${tool} ${JSON.stringify(entries.sort(([a], [b]) => (a < b ? -1 : 1)))}`
}

export function identityOfCall({ name, arguments: text }: Call): string {
  return identityOf(name, parsed(text))
}

/**
 * A model that is not stopped after its calls writes them again: each one, or the whole list.
 * A call that comes back after a different one, as in test, edit, test, is meant.
 */
export function withoutTwins<Each extends Call>(calls: Each[]): Each[] {
  if (calls.length < 2) return calls
  const identities = calls.map(identityOfCall)
  const repeatsEvery = (period: number) =>
    calls.length % period === 0 && identities.every((each, index) => each === identities[index % period])
  const period = calls.findIndex((_, index) => repeatsEvery(index + 1)) + 1
  return calls.slice(0, period).filter((_, index) => identities[index] !== identities[index - 1])
}

/** Why a call must not run a second time, if it must not. Ask before it is admitted. */
export function repeatRefusal(
  { session, tool }: ToolCall,
  identity: string,
  args: unknown,
  directory: string,
): string | undefined {
  const isTwin = [...session.slot(LoopState).admitted.values()].at(-1)?.identity === identity
  if (isTwin && !READ_ONLY_TOOLS.has(tool)) return TWIN
  const insert = session.slot(LoopState).inserts.get(identity) && insertOf(tool, args)
  const file = insert && path.resolve(directory, insert.file)
  if (!insert || !file || !fs.existsSync(file)) return undefined
  // The edit may have landed with the file's own indentation and line endings.
  const bare = (text: string) => text.replace(/\s+/g, "")
  const isLoose = bare(insert.after) !== bare(insert.before)
  const text = fs.readFileSync(file, "utf8")
  return text.includes(insert.after) || (isLoose && bare(text).includes(bare(insert.after))) ? INSERTED : undefined
}

/** An edit that leaves what it matched in place, and so succeeds however often it is sent. */
export function insertOf(tool: string, args: unknown): { file: string; before: string; after: string } | undefined {
  if (tool !== "edit" || !isRecord(args)) return undefined
  const { oldString: before, newString: after, filePath: file = args.path } = args
  if (typeof file !== "string" || typeof before !== "string" || typeof after !== "string") return undefined
  return before !== "" && after.includes(before) ? { file, before, after } : undefined
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return text
  }
}
