/** The worker thread: answers each change with its new syntax error, if it has one. */
import { parentPort } from "node:worker_threads"
import { PARSING, type Answer, type Change } from "../protocol"
import { checkChange } from "./check-change"
import { loadParser } from "./load-parser"

parentPort?.on("message", async (change: Change) => parentPort?.postMessage(await answer(change)))

async function answer(change: Change): Promise<Answer> {
  const parser = await loadParser(change.language).catch(() => undefined)
  if (!parser) return { failure: "no-parser" }
  parentPort?.postMessage(PARSING)
  try {
    return { error: await checkChange(parser, change) }
  } catch {
    return { failure: "parser-failed" }
  }
}
