import fs from "node:fs"
import path from "node:path"
import type { CompactionSettings } from "../../features/context/compaction-rules"
import { configDirectory } from "../../runtime/paths"
import { v2Settings } from "./context-rules"

/** The user's `compaction` settings. 2.x does not show a plugin its config, so they come from the files. */
export async function readCompactionSettings(projectDirectories: string[]): Promise<CompactionSettings> {
  const inside = (directory: string) => ["opencode.json", "opencode.jsonc"].map((name) => path.join(directory, name))
  const files = [
    ...inside(process.env.OPENCODE_CONFIG_DIR ?? configDirectory),
    process.env.OPENCODE_CONFIG ?? "",
    ...projectDirectories.flatMap(inside),
    ...projectDirectories.flatMap((directory) => inside(path.join(directory, ".opencode"))),
  ]
  const texts = files.filter((file) => fs.existsSync(file)).map((file) => fs.readFileSync(file, "utf8"))
  const relevant = [...texts, process.env.OPENCODE_CONFIG_CONTENT ?? ""].filter((text) => text.includes('"compaction"'))
  // Not `parseJsonc`: a `{env:NAME}` that OpenCode fills in is a syntax error here, and the rest is still wanted.
  const read = async (text: string): Promise<unknown> => (await import("jsonc-parser")).parse(text)
  return v2Settings(await Promise.all(relevant.map(read)))
}
