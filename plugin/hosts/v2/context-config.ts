import fs from "node:fs"
import path from "node:path"
import { isRecord } from "../../runtime/json-schema"
import type { CompactionRules } from "../../window/compaction-point"
import { configDirectory } from "../../runtime/paths"

/** The user's `compaction` settings. 2.x does not show a plugin its config, so they come from the files. */
export async function readCompactionRules(projectDirectories: string[]): Promise<CompactionRules> {
  const inside = (directory: string) => ["opencode.json", "opencode.jsonc"].map((name) => path.join(directory, name))
  const files = [
    ...inside(process.env.OPENCODE_CONFIG_DIR ?? configDirectory),
    process.env.OPENCODE_CONFIG ?? "",
    ...projectDirectories.flatMap(inside),
    ...projectDirectories.flatMap((directory) => inside(path.join(directory, ".opencode"))),
  ]
  const texts = files.filter((file) => fs.existsSync(file)).map((file) => fs.readFileSync(file, "utf8"))
  const rules: CompactionRules = { major: 2 }
  for (const text of [...texts, process.env.OPENCODE_CONFIG_CONTENT ?? ""]) {
    if (!text.includes('"compaction"')) continue
    // Not `parseJsonc`: a `{env:NAME}` that OpenCode fills in is a syntax error here, and the rest is still wanted.
    const config: unknown = (await import("jsonc-parser")).parse(text)
    const { auto, buffer, reserved } =
      isRecord(config) && isRecord(config.compaction) ? config.compaction : ({} as Record<string, unknown>)
    const kept = buffer ?? reserved
    if (typeof auto === "boolean") rules.auto = auto
    if (typeof kept === "number" || (typeof kept === "string" && /^\d{1,2}(?:\.\d+)?%$/.test(kept)))
      rules.reserved = kept
  }
  return rules
}
