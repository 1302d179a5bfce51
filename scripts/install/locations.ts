import fs from "node:fs"
import os from "node:os"
import path, { type PlatformPath } from "node:path"
import { realPath } from "../../plugin/runtime/disk"
import { configDirectory } from "../../plugin/runtime/paths"
import { isWithin } from "./specs"

export type Major = 1 | 2
export type Scope = "global" | "project"

/** A config file, or a directory whose `plugins/` OpenCode scans. It may not exist. */
export interface Location {
  path: string
  scope: Scope
  readBy: Major[]
  /** 1.x does not merge the plugin lists of the files in the global directory. The last list replaces the others. */
  exclusive?: boolean
}

export interface Locations {
  /** The git work tree, or else the nearest directory with a config, or else the directory itself. */
  projectRoot: string
  /** The global directory that both majors read. */
  globalDirectory: string
  /** In the order of loading. */
  configs: Location[]
  directories: Location[]
}

const CONFIG_NAMES = ["opencode.json", "opencode.jsonc"]

/** Everywhere that OpenCode looks when it is started in `cwd`. */
export function locationsFor(cwd: string): Locations {
  const { OPENCODE_CONFIG: customFile, OPENCODE_CONFIG_DIR: customDirectory } = process.env
  const chain = ancestors(cwd)
  const workTree = chain.findLast((each) => fs.existsSync(path.join(each, ".git")))
  const belowHome = chain.filter((each) => !isWithin(os.homedir(), each))
  const isConfigured = (each: string) =>
    [".opencode", ...CONFIG_NAMES].some((name) => fs.existsSync(path.join(each, name)))
  const projectRoot = workTree ?? belowHome.findLast(isConfigured) ?? cwd

  // 1.x stops at the work tree, and 2.x goes on up. What is above a project serves other projects too.
  const upward = chain.map((each): Location => {
    const inside = each.length >= projectRoot.length
    return { path: each, scope: inside ? "project" : "global", readBy: inside || !workTree ? [1, 2] : [2] }
  })
  // OPENCODE_CONFIG_DIR adds a directory on 1.x, and replaces the usual one on 2.x.
  const usual: Location = { path: configDirectory, scope: "global", readBy: customDirectory ? [1] : [1, 2] }
  const others = [
    ...upward.map((location) => within(location, ".opencode")),
    { path: path.join(os.homedir(), ".opencode"), scope: "global", readBy: [1] } satisfies Location,
    ...fromEnvironment(customDirectory),
  ]
  const configsIn = (location: Location) => CONFIG_NAMES.map((name) => within(location, name))
  return {
    projectRoot,
    globalDirectory: path.resolve(customDirectory || configDirectory),
    configs: distinct([
      { ...within(usual, "config.json"), readBy: [1], exclusive: true },
      ...configsIn({ ...usual, exclusive: true }),
      ...fromEnvironment(customFile),
      ...upward.flatMap(configsIn),
      ...others.flatMap(configsIn),
    ]),
    directories: distinct([usual, ...others]),
  }
}

/** The configs that an organisation lays over the user's. toolmend only reads them. */
export function managedConfigs(platform: string = process.platform, env: NodeJS.ProcessEnv = process.env): string[] {
  if (platform === "win32") {
    return CONFIG_NAMES.map((name) => path.win32.join(env.ProgramData || "C:\\ProgramData", "opencode", name))
  }
  const parent = platform === "darwin" ? "/Library/Application Support" : "/etc"
  return CONFIG_NAMES.map((name) => path.posix.join(parent, "opencode", name))
}

/** From the root of the file system down to `directory`. */
export function ancestors(directory: string, paths: PlatformPath = path): string[] {
  const parent = paths.dirname(directory)
  return parent === directory ? [directory] : [...ancestors(parent, paths), directory]
}

function within(location: Location, name: string): Location {
  return { ...location, path: path.join(location.path, name) }
}

function fromEnvironment(value: string | undefined): Location[] {
  return value ? [{ path: path.resolve(value), scope: "global", readBy: [1, 2] }] : []
}

/** Merges the locations that are one file, as when the command runs in a dotfiles folder that the config links to. */
function distinct(locations: Location[]): Location[] {
  const byTarget = new Map<string, Location>()
  for (const location of locations) {
    const target = realPath(location.path)
    const first = byTarget.get(target) ?? location
    const scope = first.scope === "global" ? "global" : location.scope
    byTarget.set(target, { ...first, scope, readBy: [...new Set([...first.readBy, ...location.readBy])] })
  }
  return [...byTarget.values()]
}
