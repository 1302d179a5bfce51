import { isRecord } from "../../plugin/runtime/json-schema"
import { parseConfig, readConfig, type ConfigFile } from "../install/config-file"
import { managedConfigs, type Major } from "../install/locations"
import { entriesOf, type Config, type Plugin, type Setup, type Unreadable } from "../install/setup"

export type Fields = Record<string, unknown>

/** The part of a set-up that one major of OpenCode reads. */
export interface Effective {
  major: Major
  configs: Config[]
  merged: Fields
  /** In the order of loading. */
  plugins: Plugin[]
  unreadable: Unreadable[]
}

const INLINE = "OPENCODE_CONFIG_CONTENT"

export function effectiveFor(setup: Setup, major: Major): Effective {
  const configs = setup.configs.filter((config) => config.readBy.includes(major))
  const entries = setup.plugins.filter((plugin) => plugin.entry)
  const dropIns = setup.plugins.filter((plugin) => !plugin.entry)
  const unreadable = [...setup.unreadable]
  const overlay = (path: string, read: () => ConfigFile) => {
    try {
      const config: Config = { path, scope: "global", readBy: [1, 2], ...read() }
      configs.push(config)
      entries.push(...entriesOf(config))
    } catch (error) {
      unreadable.push({ file: path, message: (error as Error).message })
    }
  }
  overlay(INLINE, () => parseConfig(process.env[INLINE] ?? "", INLINE))
  for (const file of managedConfigs()) overlay(file, () => readConfig(file))
  const plugins = (major === 1 ? [...entries, ...dropIns] : [...dropIns, ...entries]).filter((plugin) =>
    plugin.loadedBy.includes(major),
  )
  return { major, configs, merged: merge(configs.map((config) => config.value)), plugins, unreadable }
}

/** Later objects win, key by key and at any depth. */
export function merge(objects: Fields[]): Fields {
  const merged = new Map<string, unknown>()
  for (const [key, value] of objects.flatMap((each) => Object.entries(each))) {
    const earlier = merged.get(key)
    merged.set(key, isRecord(earlier) && isRecord(value) ? merge([earlier, value]) : value)
  }
  return Object.fromEntries(merged)
}

/** The object at `keys`, or an empty one: a config can hold anything. */
export function section(value: unknown, ...keys: string[]): Fields {
  const found = keys.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value)
  return isRecord(found) ? found : {}
}
