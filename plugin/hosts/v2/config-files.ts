// 2.x does not show a plugin its config, so what toolmend needs of it comes from the files.

import fs from "node:fs"
import path from "node:path"
import { configDirectory } from "../../runtime/paths"

const globalDirectory = (): string => process.env.OPENCODE_CONFIG_DIR ?? configDirectory
const dotDirectory = (directory: string): string => path.join(directory, ".opencode")

/** The directories that may hold agents and the like. */
export function configDirectories(projectDirectories: string[]): string[] {
  return [globalDirectory(), ...projectDirectories.map(dotDirectory)]
}

/** The text of each config, with those that win last. */
export function configTexts(projectDirectories: string[]): string[] {
  const inside = (directory: string) => ["opencode.json", "opencode.jsonc"].map((name) => path.join(directory, name))
  const files = [
    ...inside(globalDirectory()),
    process.env.OPENCODE_CONFIG ?? "",
    ...projectDirectories.flatMap(inside),
    ...projectDirectories.map(dotDirectory).flatMap(inside),
  ]
  const texts = files.filter((file) => fs.existsSync(file)).map((file) => fs.readFileSync(file, "utf8"))
  return [...texts, process.env.OPENCODE_CONFIG_CONTENT ?? ""]
}
