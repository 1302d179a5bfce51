import { createRequire } from "node:module"
import path from "node:path"
import { Sandbox, type Build, type RunSettings } from "../../scripts/sandbox/sandbox"
import { inOrder, startScriptedModel, toolResults, type Script } from "../../scripts/sandbox/scripted-model"

export const repository = path.resolve(import.meta.dirname, "../..")
export const installed = path.join(repository, "test/builds/node_modules")

/** An OpenCode executable, and whether toolmend is loaded into it as a plugin. */
export interface Target extends Build {
  name: string
  plugin: boolean
}

function released(version: string, plugin: boolean): Target {
  const executable = path.join(installed, `opencode-${version}`, "bin/opencode.exe")
  const name = plugin ? `${version} with the plugin` : `stock ${version}`
  return { name, executable, plugin, major: version.startsWith("1.") ? 1 : 2 }
}

function patchedBuild(plugin: boolean): Target {
  const executable = process.env.OPENCODE_PATCHED ? path.resolve(process.env.OPENCODE_PATCHED) : ""
  const name = `patched build${plugin ? " with the plugin" : ""}${executable ? "" : " (set OPENCODE_PATCHED)"}`
  return { name, executable, plugin, major: 1 }
}

export const stock = { v1: released("1.19.5", false), v2: released("2.2.5", false) }
export const withPlugin = { old: released("1.18.21", true), v1: released("1.19.5", true), v2: released("2.2.5", true) }
export const patched = { alone: patchedBuild(false), withPlugin: patchedBuild(true) }
export const allTargets = [...Object.values(withPlugin), ...Object.values(patched)]

export function sandboxFor(build: Build) {
  const { rgPath } = createRequire(path.join(installed, "_"))("@vscode/ripgrep")
  return new Sandbox(build, [path.dirname(rgPath), path.join(installed, ".bin")])
}

export interface Play extends Partial<RunSettings>, Partial<Script> {
  turns?: Parameters<typeof inOrder>[0]
  files?: Record<string, string>
  /** toolmend's options. A patched build gets them from its options file. */
  options?: object
}

/** One `opencode run` in an existing sandbox, against a scripted model. */
export async function playIn(box: Sandbox, target: Target, play: Play) {
  const { turns = [], reply = inOrder(turns), files = {}, options, plugins = [] } = play
  box.write(files)
  if (options && !target.plugin) box.write({ "toolmend.json": JSON.stringify(options) }, box.configDirectory)
  const model = await startScriptedModel({ ...play, reply })
  try {
    const ours = target.plugin ? [{ spec: repository, options }] : []
    const exit = await box.run({ baseURL: model.baseURL, ...play, plugins: [...plugins, ...ours] })
    const { requests } = model
    const results = toolResults(requests.findLast((request) => request.tools?.length))
    return { ...exit, requests, results, files: box.files(), log: box.log() }
  } finally {
    model.close()
  }
}

/** One `opencode run` in a sandbox of its own. */
export async function play(target: Target, settings: Play | ((box: Sandbox) => Play)) {
  const box = sandboxFor(target)
  try {
    return await playIn(box, target, typeof settings === "function" ? settings(box) : settings)
  } finally {
    box.remove()
  }
}
