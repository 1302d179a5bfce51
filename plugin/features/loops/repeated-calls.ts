import path from "node:path"
import { READ_ONLY_TOOLS } from "../../pipeline/built-in-tools"
import type { ToolCall } from "../../pipeline/session"
import { readText } from "../../runtime/disk"
import { isRecord } from "../../runtime/json-schema"
import { LoopState } from "./state"

const TWIN =
  "This call is identical to the one before it in your reply, so it was run only once, however often it was repeated. " +
  "If you do mean to run it again, send it in your next reply."
const INSERTED =
  "You have already made this edit, and the file still has it. Nothing was changed, because the same text would go in twice. " +
  "If you do want it twice, read the file and put the text that you added in oldString."

/** Why a call must not run a second time, if it must not. Ask before the call is added to `admitted`. */
export function repeatRefusal(
  { session, tool }: ToolCall,
  identity: string,
  args: unknown,
  directory: string,
): string | undefined {
  const { admitted, inserts } = session.slot(LoopState)
  const isTwin = [...admitted.values()].at(-1)?.identity === identity
  if (isTwin && !READ_ONLY_TOOLS.has(tool)) return TWIN
  const insert = inserts.get(identity) && insertOf(tool, args)
  const text = insert && readText(path.resolve(directory, insert.file), { lossy: true })
  if (!insert || text === undefined) return undefined
  // The edit may have landed with the file's own indentation and line endings.
  const bare = (text: string) => text.replace(/\s+/g, "")
  const isLoose = bare(insert.after) !== bare(insert.before)
  return text.includes(insert.after) || (isLoose && bare(text).includes(bare(insert.after))) ? INSERTED : undefined
}

/** An insert is an edit that leaves what it matched in place, and so succeeds however often it is sent. */
export function insertOf(tool: string, args: unknown): { file: string; before: string; after: string } | undefined {
  if (tool !== "edit" || !isRecord(args)) return undefined
  const { oldString: before, newString: after, filePath: file = args.path } = args
  if (typeof file !== "string" || typeof before !== "string" || typeof after !== "string") return undefined
  return before !== "" && after.includes(before) ? { file, before, after } : undefined
}
