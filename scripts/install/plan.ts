import fs from "node:fs"
import path from "node:path"
import { configDirectory } from "../../plugin/runtime/paths"
import { UserError } from "../cli/command"
import { packageRoot } from "../cli/package"
import type { Draft } from "./draft"
import { bundleDropIn, DROP_IN_NAME } from "./drop-in"
import { optionsOf, putLast, removeCopies, writeOptions } from "./entries"
import { findOpenCode } from "./find-opencode"
import { localPath } from "./identify"
import { realPath, type Scope } from "./places"
import { fileOf, type Config, type ListKey, type Plugin, type Setup } from "./setup"

/** The caches of npx, pnpm dlx, yarn dlx and bunx, which are emptied without notice. */
const TEMPORARY = /[/\\](_npx|dlx|dlx-\d+|bunx-\d+-[^/\\]*)[/\\]/

export function copiesIn(setup: Setup, scope: Scope): Plugin[] {
  return setup.plugins.filter((plugin) => plugin.ours && plugin.place.scope === scope)
}

/** Drafts an install that leaves one copy active in this directory, and gives what to tell the user. */
export async function planInstall(draft: Draft, setup: Setup, scope: Scope, asDropIn: boolean): Promise<string[]> {
  const globalCopy = copiesIn(setup, "global").find(isWorking)
  const projectOptionsFile = optionsFileIn(path.join(setup.projectRoot, ".opencode"))
  if (scope === "global" || globalCopy) {
    // The global copy serves this project, which keeps its own options.
    const redundant = copiesIn(setup, "project")
    writeOptions(draft, projectOptionsFile, optionsOf(redundant))
    removeCopies(draft, redundant)
  }
  if (scope === "project" && globalCopy) {
    return [
      `toolmend is already active here through ${fileOf(globalCopy)}, so this project needs no copy.`,
      "To have it in this project only, run `toolmend uninstall` first.",
    ]
  }

  const copies = copiesIn(setup, scope)
  const done = `toolmend is installed for ${scope === "global" ? "every project" : setup.projectRoot}.`
  const isTemporary = TEMPORARY.test(packageRoot)
  // Installing again updates a drop-in, and does not undo the choice of one.
  const hasOnlyDropIns = copies.length > 0 && copies.every((copy) => !copy.entry)
  if (!asDropIn && !isTemporary && !hasOnlyDropIns) {
    const { file, key } = listToJoin(setup, scope)
    putLast(draft, copies, { file, key, spec: specFrom(file, setup, scope), options: optionsOf(copies) })
    return [`${done} OpenCode loads it from ${packageRoot}, so keep that folder.`]
  }

  const directory = scope === "global" ? setup.globalDirectory : path.join(setup.projectRoot, ".opencode")
  const file = path.join(directory, "plugins", DROP_IN_NAME)
  if (fs.existsSync(file) && !copies.some((copy) => realPath(copy.spec) === realPath(file))) {
    throw new UserError(`${file} is in the way, and toolmend did not write it. Move it. Nothing was changed.`)
  }
  const optionsFile = scope === "global" ? optionsFileIn(configDirectory) : projectOptionsFile
  writeOptions(draft, optionsFile, optionsOf(copies))
  removeCopies(draft, copies)
  draft.setDropIn(file, await bundleDropIn())
  const why = isTemporary && !asDropIn ? ", because this command runs from a temporary cache" : ""
  return [`${done} It is one self-contained file${why}. Options go in ${optionsFile}.`]
}

function isWorking({ spec, place, loadedBy }: Plugin): boolean {
  const local = localPath(spec, path.dirname(place.path))
  if (local && !fs.existsSync(local)) return false
  const major = loadedBy.length === 1 ? findOpenCode()?.major : undefined
  return major ? loadedBy.includes(major) : loadedBy.length > 0
}

/** Of the two names, the one that is read last. */
function optionsFileIn(directory: string): string {
  const commented = path.join(directory, "toolmend.jsonc")
  return fs.existsSync(commented) ? commented : path.join(directory, "toolmend.json")
}

/** The last list that OpenCode loads in this scope, so that our `fetch` wraps the other plugins'. */
function listToJoin(setup: Setup, scope: Scope): { file: string; key: ListKey } {
  const existing = setup.configs.filter(
    (config) =>
      fs.existsSync(config.path) &&
      (scope === "global" ? path.dirname(config.path) === setup.globalDirectory : config.scope === "project"),
  )
  const hasList = (config: Config) => "plugin" in config.value || "plugins" in config.value
  // Asking OpenCode its version takes a second, and matters only where the two majors read different things.
  const differs = existing.some((config) => "plugins" in config.value || config.readBy.length === 1)
  const major = differs ? findOpenCode()?.major : undefined
  const readable = existing.filter((config) => config.readBy.includes(major ?? 1))
  const onV1 = (config: Config) => "plugin" in config.value
  const config = readable.findLast(major === 2 ? hasList : onV1) ?? readable.at(-1)
  const directory = scope === "global" ? setup.globalDirectory : setup.projectRoot
  return {
    file: config?.path ?? path.join(directory, "opencode.json"),
    key: config && "plugins" in config.value && major !== 1 ? "plugins" : "plugin",
  }
}

/** A copy inside the project gets a relative path, which also works in a colleague's clone. */
function specFrom(file: string, setup: Setup, scope: Scope): string {
  if (scope === "global" || !packageRoot.startsWith(setup.projectRoot + path.sep)) return packageRoot
  const relative = path.relative(path.dirname(file), packageRoot).replaceAll(path.sep, "/")
  return relative.startsWith("../") ? relative : `./${relative}`
}
