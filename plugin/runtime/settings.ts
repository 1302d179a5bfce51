import fs from "node:fs"
import path from "node:path"
import { fits, isRecord, problemsOf, propertyOf, type Schema } from "./json-schema"
import { optionsSchema, type Settings } from "./options"
import { configDirectory } from "./paths"

export interface Resolved {
  settings: Settings
  /** One sentence for each option or file that was ignored. */
  complaints: string[]
  /** The names of those options. */
  ignored: string[]
}

/** The options from one file or config entry. `where` names that source in complaints. */
export interface Layer {
  where: string
  options: unknown
}

/** Later layers win. A wrong option is named and ignored, so that a typo never switches the protection off. */
export function resolveSettings(layers: Layer[]): Resolved {
  const definitions: [string, Schema][] = Object.entries(optionsSchema.properties)
  const settings = Object.fromEntries(definitions.map(([name, definition]) => [name, definition.default]))
  const complaints: string[] = []
  const ignored: string[] = []
  for (const { where, options } of layers) {
    if (options === undefined || options === null) continue
    if (!isRecord(options)) {
      complaints.push(`Ignoring the options in ${where}: they must be an object.`)
      continue
    }
    for (const [name, value] of Object.entries(options)) {
      if (name === "$schema" || value === undefined) continue
      const definition = propertyOf(optionsSchema, name)
      if (definition && fits(value, definition)) settings[name] = value
      else {
        ignored.push(name)
        complaints.push(`Ignoring option ${JSON.stringify(name)} in ${where}: ${fault(value, definition)}.`)
      }
    }
  }
  return { settings: settings as Settings, complaints, ignored }
}

function fault(value: unknown, definition: Schema | undefined): string {
  const problem = definition && problemsOf(value, definition)[0]
  if (problem?.kind === "wrong") return `expected ${problem.path.length ? "a list of " : ""}${problem.expected}`
  return `there is no such option (known: ${Object.keys(optionsSchema.properties).join(", ")})`
}

/** Reads the global options file, then the project's, then `inline`. The files serve the drop-in and patched builds. */
export async function loadSettings(projectDirectories: string[], inline: unknown): Promise<Resolved> {
  const globalDirectories = [configDirectory, process.env.OPENCODE_CONFIG_DIR || configDirectory]
  const directories = new Set([...globalDirectories, ...projectDirectories.map((each) => path.join(each, ".opencode"))])
  const files = [...directories].flatMap((each) => [
    path.join(each, "toolmend.json"),
    path.join(each, "toolmend.jsonc"),
  ])
  const layers: Layer[] = []
  const unreadable: string[] = []
  for (const file of files.filter((each) => fs.existsSync(each))) {
    try {
      // Most users have no such file, and should not wait for a parser.
      const { parseJsonc } = await import("./jsonc")
      layers.push({ where: file, options: parseJsonc(fs.readFileSync(file, "utf8")) })
    } catch (error) {
      unreadable.push(`Ignoring ${file}: ${(error as Error).message}.`)
    }
  }
  const resolved = resolveSettings([...layers, { where: "the plugin's config entry", options: inline }])
  return { ...resolved, complaints: [...unreadable, ...resolved.complaints] }
}
