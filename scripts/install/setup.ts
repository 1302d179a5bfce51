import path from "node:path"
import { isRecord } from "../../plugin/runtime/json-schema"
import { UserError } from "../cli/command"
import { readConfig, type ConfigFile } from "./config-file"
import { isOurs, listing } from "./identify"
import { lineAt } from "./json-edit"
import { placesFor, type Major, type Place, type Places } from "./places"

export type Config = Place & ConfigFile

/** 1.x reads `plugin`. 2.x reads it too, and then its own `plugins`. */
export const LIST_KEYS = ["plugin", "plugins"] as const
export type ListKey = (typeof LIST_KEYS)[number]

/** A plugin in a config's list, or a drop-in file, whose `spec` is its path. */
export interface Plugin {
  spec: string
  ours: boolean
  options?: unknown
  /** The config file, or the directory above `plugins/`. */
  place: Place
  entry?: { key: ListKey; index: number }
  loadedBy: Major[]
}

/** What OpenCode would find, started in one directory. */
export interface Setup extends Places {
  configs: Config[]
  plugins: Plugin[]
  /** Why each config that could not be read is left empty. */
  unreadable: Unreadable[]
}

export interface Unreadable {
  file: string
  /** It names the file. */
  message: string
}

export function readSetup(cwd: string): Setup {
  const places = placesFor(cwd)
  const unreadable: Unreadable[] = []
  const configs = places.configs.map((place): Config => {
    try {
      const config = { ...place, ...readConfig(place.path) }
      const odd = LIST_KEYS.find((key) => key in config.value && !Array.isArray(config.value[key]))
      if (odd) throw new UserError(`${place.path}: line ${lineAt(config.text, [odd])}: "${odd}" must be a list.`)
      return config
    } catch (error) {
      unreadable.push({ file: place.path, message: (error as Error).message })
      return { ...place, text: "", value: {} }
    }
  })
  const winner = configs.findLast((config) => config.exclusive && "plugin" in config.value)
  const entries = configs.flatMap((config) => entriesOf(config, !!config.exclusive && config !== winner))
  return { ...places, configs, unreadable, plugins: [...entries, ...places.directories.flatMap(dropInsOf)] }
}

export function entriesOf(config: Config, replacedOnV1 = false): Plugin[] {
  return LIST_KEYS.flatMap((key) =>
    listOf(config, key).flatMap((item, index) => {
      const [spec, options]: unknown[] = isRecord(item) ? [item.package, item.options] : [item].flat()
      // A leading minus switches a plugin off on 2.x.
      if (typeof spec !== "string" || spec.startsWith("-")) return []
      const loadedBy = config.readBy.filter((major) => major === 2 || (key === "plugin" && !replacedOnV1))
      const ours = isOurs(spec, path.dirname(config.path))
      return { spec, options, ours, place: config, entry: { key, index }, loadedBy }
    }),
  )
}

export function listOf({ value }: Pick<ConfigFile, "value">, key: string): unknown[] {
  return Array.isArray(value[key]) ? value[key] : []
}

function dropInsOf(place: Place): Plugin[] {
  return ["plugin", "plugins"]
    .flatMap((name) => listing(path.join(place.path, name)))
    .filter((file) => /\.[jt]s$/.test(file))
    .map((spec) => ({ spec, ours: isOurs(spec, place.path), place, loadedBy: place.readBy }))
}

/** The file that a user would open or delete to get rid of a plugin. */
export function fileOf(plugin: Plugin): string {
  return plugin.entry ? plugin.place.path : plugin.spec
}
