import fs from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"
import { stripVTControlCharacters } from "node:util"
import { tokensIn } from "../../plugin/features/context/token-estimates"
import { ModelRequest } from "../../plugin/pipeline/wire/request"
import type { Settings } from "../../plugin/runtime/options"
import { fetched } from "../install/identify"
import type { Plugin } from "../install/setup"
import { localPath } from "../install/specs"
import { Sandbox, type Build } from "../sandbox/sandbox"
import { inOrder, startScriptedModel, toolResults } from "../sandbox/scripted-model"
import { LANGUAGE_SERVERS, PROBES, type Fix, type Probe } from "./probes"

export interface Activity {
  /** The plugin loaded and is the copy that does the work. */
  plugin: boolean
  /** The fixes that the executable shows with no plugin. */
  patches: Fix[]
  /** A call with wrong keys wrote its file. */
  repairs: boolean
  /** The estimated tokens in OpenCode's prompt and tools, before the user's instructions and MCP tools. */
  ownPrompt?: number
  /** Why OpenCode did not get as far as the model. */
  failure?: string
}

/** These options override the user's, because the probes depend on them. */
const PROBE_OPTIONS = { log: true, diagnostics: true, cap: 3, tools: ["write"] }
/** The file guard would hide the effects of the patches to the edit tool, so it is probed in a run of its own. */
const GUARD: Fix = "file-guard"
const TIMEOUT_MS = 90_000

/**
 * Runs the user's OpenCode against a scripted model, in a throwaway home and project.
 * Only toolmend and its options are taken from the user's set-up, because another plugin could add providers or MCP servers.
 */
export async function checkActivity(build: Build, copies: Plugin[], settings: Settings): Promise<Activity> {
  const all = (Object.keys(PROBES) as Fix[]).filter((fix) => build.major === 1 || !probeOf(fix).onlyOnV1)
  const unguarded = all.filter((fix) => fix !== GUARD)
  // The patches do nothing while the plugin is loaded, so they are probed in a run without it.
  const [bare, full] = await Promise.all([
    testRun(build, [], settings, unguarded),
    copies.length ? testRun(build, copies, settings, ["repair"]) : undefined,
  ])
  const guarded = bare.loaded ? await testRun(build, [], settings, [GUARD]) : undefined
  const patches = [...bare.fixes, ...(guarded?.fixes ?? [])]
  const { viaPlugin, fixes, ownPrompt } = full ?? bare
  // Only a failure of the run without the plugin is blamed on OpenCode.
  return { plugin: viaPlugin, patches, repairs: fixes.includes("repair"), ownPrompt, failure: bare.failure }
}

const probeOf = (fix: Fix): Probe => PROBES[fix]

async function testRun(build: Build, copies: Plugin[], settings: Settings, wanted: Fix[]) {
  const played = wanted.toSorted((a, b) => Number(!!probeOf(a).compacts) - Number(!!probeOf(b).compacts))
  const steps = played.flatMap((fix) => (probeOf(fix).turns ?? []).map((turn) => ({ fix, turn })))
  const box = new Sandbox(build)
  const model = await startScriptedModel({ reply: inOrder(steps.map(({ turn }) => turn)) })
  try {
    const options = { ...settings, ...PROBE_OPTIONS, fileGuard: wanted.includes(GUARD) }
    box.write({ "toolmend.json": JSON.stringify(options) }, box.configDirectory)
    for (const fix of wanted) box.write(probeOf(fix).files ?? {})
    const plugins = copies.flatMap((copy, index) => installInSandbox(copy, `copy-${index}`, box))
    const config = wanted.includes("diagnostics") ? { lsp: LANGUAGE_SERVERS } : {}
    const { code, stderr } = await box.run({ baseURL: model.baseURL, plugins, config, timeoutMs: TIMEOUT_MS })

    const { requests } = model
    const first = requests.find((request) => request.tools?.length)
    const outcome = { requests, files: box.files(), log: box.log() }
    const [allResults = []] = requests.map(toolResults).sort((a, b) => b.length - a.length)
    const isSeen = (fix: Fix) =>
      probeOf(fix).isSeen({ ...outcome, results: allResults.filter((_, index) => steps[index]?.fix === fix) })
    const complaint =
      stripVTControlCharacters(stderr).trim().split("\n").at(-1) ||
      (code === null ? "it timed out" : `it exited with ${code}`)
    return {
      loaded: outcome.log.includes(" loaded"),
      viaPlugin: outcome.log.includes(" active via=plugin"),
      fixes: wanted.filter(isSeen),
      ownPrompt: first && tokensIn(new ModelRequest(first).ownBytes),
      failure: first ? undefined : complaint,
    }
  } finally {
    model.close()
    box.remove()
  }
}

/** Makes a copy load in the sandbox the way it does for the user, and gives its config entry if it needs one. */
function installInSandbox(copy: Plugin, name: string, box: Sandbox): { spec: string }[] {
  const source = locate(copy, box.build)
  if (!source) return []
  if (copy.entry) return [{ spec: source }]
  // The file re-exports the copy, because a symlink takes a special privilege on Windows.
  const passedOn = `export { default } from ${JSON.stringify(pathToFileURL(source).href)}\n`
  box.write({ [`plugins/${name}.js`]: passedOn }, box.configDirectory)
  return []
}

/** Where a copy's code is on this machine, if it is there at all. */
export function locate(copy: Plugin, { major }: Pick<Build, "major">): string | undefined {
  const source = localPath(copy.spec, path.dirname(copy.location.path)) ?? fetched(copy.spec, major)
  return source && fs.existsSync(source) ? source : undefined
}
