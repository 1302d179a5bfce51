import { execFileSync } from "node:child_process"
import { createRequire } from "node:module"
import path from "node:path"
import { Sandbox, type Build, type RunSettings } from "../../scripts/sandbox/sandbox"
import { inOrder, startScriptedModel, toolResults, type Script } from "../../scripts/sandbox/scripted-model"
import { executableOf, majorOf, pinned } from "../builds/releases"
import { patchedOnce } from "./released/patched-once"
import { ServedSandbox } from "./serve/served-sandbox"

export const repository = path.resolve(import.meta.dirname, "../..")
export const installed = path.join(repository, "test/builds/node_modules")

/** An OpenCode executable, and whether toolmend is loaded into it as a plugin. It is installed or patched on first use. */
export interface Target extends Build {
  /** It ends in `[full]` for a target that only `npm run test:full` plays. */
  name: string
  plugin: boolean
}

function released(version: string, plugin: boolean): Target {
  const name = (plugin ? `${version} with the plugin` : `stock ${version}`) + (version === pinned.old ? " [full]" : "")
  return {
    name,
    plugin,
    major: majorOf(version),
    get executable() {
      return executableOf(version)
    },
  }
}

/** The release with its series applied, unless `OPENCODE_PATCHED` names a source build of that major. */
function patchedBuild(version: string, plugin: boolean): Target {
  const major = majorOf(version)
  const built = sourceBuild?.major === major ? sourceBuild.executable : undefined
  return {
    name: `patched ${built ? "source build" : version}${plugin ? " with the plugin [full]" : ""}`,
    plugin,
    major,
    get executable() {
      return built ?? patchedOnce({ executable: executableOf(version), major })
    },
  }
}

const sourceBuild = process.env.OPENCODE_PATCHED ? buildAt(path.resolve(process.env.OPENCODE_PATCHED)) : undefined

function buildAt(executable: string): Build {
  const version = execFileSync(executable, ["--version"], { encoding: "utf8" })
  return { executable, major: version.includes("v2.") ? 2 : 1 }
}

export const stock = {
  old: released(pinned.old, false),
  v1: released(pinned.v1, false),
  v2: released(pinned.v2, false),
}
export const withPlugin = {
  old: released(pinned.old, true),
  v1: released(pinned.v1, true),
  v2: released(pinned.v2, true),
}
export const patched = {
  alone: patchedBuild(pinned.v1, false),
  withPlugin: patchedBuild(pinned.v1, true),
  v2: patchedBuild(pinned.v2, false),
  v2WithPlugin: patchedBuild(pinned.v2, true),
}
/** Each major by each path. The oldest release, and both paths at once, run only the scenarios that name them. */
export const allTargets = [withPlugin.v1, withPlugin.v2, patched.alone, patched.v2]

/** The directories of `rg` and the language server. */
function programs() {
  const { rgPath } = createRequire(path.join(installed, "_"))("@vscode/ripgrep")
  return [path.dirname(rgPath), path.join(installed, ".bin")]
}

/** Lets a test declare a sandbox with `using`. */
function disposable<Box extends Sandbox>(box: Box) {
  return Object.assign(box, { [Symbol.dispose]: () => box.remove() })
}

/** A home of its own, in which each prompt starts `opencode run`. That costs 4 to 6 CPU seconds. */
export function sandboxFor(build: Build) {
  return disposable(new Sandbox(build, programs()))
}

/** A project in the target's shared `opencode serve`. A server that has loaded the plugin never stands for stock. */
export function sharedSandboxFor(target: Target) {
  return disposable(ServedSandbox.open(`${target.executable} ${target.plugin}`, target, programs()))
}

export interface Play extends Partial<RunSettings>, Partial<Script> {
  turns?: Parameters<typeof inOrder>[0]
  files?: Record<string, string>
  /** toolmend's options. A patched build gets them from its options file. */
  options?: object
}

/** One turn in an existing sandbox, against a scripted model. */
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

type Scenario = Play | ((box: Sandbox) => Play)

/** One turn in a new project, in the target's shared server. */
export function play(target: Target, scenario: Scenario) {
  return playAndRemove(sharedSandboxFor(target), target, scenario)
}

/** One turn of a real `opencode run`, for a test that is about the process: its exit code, output or start-up. */
export function playInProcess(target: Target, scenario: Scenario) {
  return playAndRemove(sandboxFor(target), target, scenario)
}

async function playAndRemove(box: Sandbox, target: Target, scenario: Scenario) {
  try {
    return await playIn(box, target, typeof scenario === "function" ? scenario(box) : scenario)
  } finally {
    box.remove()
  }
}
