import type { Log } from "../../../runtime/log"
import { languageOf } from "./languages"
import type { ParseError } from "./protocol"
import type { ParserThread } from "./thread"

export type { ParseError }

/** Larger files are data or generated, and a parser's memory grows with the file. */
const MAX_LENGTH = 1_000_000

let thread: Promise<ParserThread> | undefined

/**
 * The first syntax error that a change brings: the file parsed and no longer does, or was broken and gets worse.
 * `before` is `undefined` for a new file. Never rejects: a check that cannot be made is logged, and finds nothing.
 */
export async function findNewSyntaxError(
  file: string,
  before: string | undefined,
  after: string,
  log?: Log,
): Promise<ParseError | undefined> {
  if (Math.max(after.length, before?.length ?? 0) > MAX_LENGTH) return undefined
  const change = { file: file.replaceAll("\\", "/"), before: before && normalize(before), after: normalize(after) }
  const language = languageOf(change.file, change.after)
  if (!language || change.before === change.after) return undefined
  thread ??= import("./thread").then(({ ParserThread }) => new ParserThread())
  const answer = await thread.then(
    (started) => started.check({ language, ...change }),
    () => ({ failure: "no-parser" }),
  )
  if ("error" in answer) return answer.error
  log?.("syntax-skipped", { language, reason: answer.failure })
  return undefined
}

function normalize(text: string): string {
  return text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n")
}
