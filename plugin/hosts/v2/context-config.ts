import type { CompactionSettings } from "../../features/context/compaction-rules"
import { configTexts } from "./config-files"
import { v2Settings } from "./context-rules"

/** The user's `compaction` settings. */
export async function readCompactionSettings(projectDirectories: string[]): Promise<CompactionSettings> {
  const relevant = configTexts(projectDirectories).filter((text) => text.includes('"compaction"'))
  // Not `parseJsonc`: a `{env:NAME}` that OpenCode fills in is a syntax error here, and the rest is still wanted.
  const read = async (text: string): Promise<unknown> => (await import("jsonc-parser")).parse(text)
  return v2Settings(await Promise.all(relevant.map(read)))
}
