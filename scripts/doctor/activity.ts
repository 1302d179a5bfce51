import fs from "node:fs"
import path from "node:path"
import { pathToFileURL } from "node:url"
import { stripVTControlCharacters } from "node:util"
import { tokensIn } from "../../plugin/window/session-usage"
import { ModelRequest } from "../../plugin/wire/request"
import { DEFAULT_COMPACT_AT } from "../../plugin/window/default-limit"
import type { Settings } from "../../plugin/runtime/options"
import { fetched } from "../install/identify"
import type { Plugin } from "../install/setup"
import { localPath } from "../install/specs"
import { Sandbox, type Build } from "../sandbox/sandbox"
import { inOrder, startScriptedModel, toolResults } from "../sandbox/scripted-model"

/** The fixes that can be told from outside. */
export type Fix = "error-message" | "field-order" | "default-limit" | "repair" | "context" | "diagnostics"

export interface Activity {
  /** The plugin loaded and took charge. */
  plugin: boolean
  /** What the executable does with no plugin. */
  patches: Fix[]
  /** A call with wrong keys wrote its file. */
  repairs: boolean
  /** The estimated tokens in OpenCode's prompt and tools, before the user's instructions and MCP tools. */
  ownPrompt?: number
  /** Why OpenCode did not get as far as the model. */
  failure?: string
}

const STRAY_KEY = "toolmendProbe"
const OLD_ERROR = "toolmendOldError"
const LANGUAGE_SERVER = path.join(import.meta.dirname, "language-server.js")
/** Whatever the user has chosen, these let the test run be observed. */
const SHOWING = { log: true, diagnostics: true, cap: 3, tools: ["write"] }
const TIMEOUT_MS = 90_000

/**
 * Runs the user's OpenCode against a scripted model, in a throwaway home and project.
 * Of their set-up it gets only the copies of toolmend and its options: another plugin could add providers or MCP servers.
 */
export async function checkActivity(build: Build, copies: Plugin[], settings: Settings): Promise<Activity> {
  // The plugin outranks the patches, which show only in a run without it. There are none for 2.x.
  const [bare, full] = await Promise.all([
    build.major === 1 || !copies.length ? probe(build, [], settings) : undefined,
    copies.length ? probe(build, copies, settings) : undefined,
  ])
  const { viaPlugin = false, fixes = [], ownPrompt } = full ?? bare ?? {}
  // A run that fails only with the plugin is not OpenCode's fault.
  const failure = (bare ?? full)?.failure
  const patches = build.major === 1 ? (bare?.fixes ?? []) : []
  return { plugin: viaPlugin, patches, repairs: fixes.includes("repair"), ownPrompt, failure }
}

async function probe(build: Build, copies: Plugin[], settings: Settings) {
  const box = new Sandbox(build)
  // 2.x has no language servers, and with the plugin nothing depends on them.
  const checksDiagnostics = build.major === 1 && !copies.length
  const writes = checksDiagnostics ? ["a", "a\nb"].map((content) => ({ filePath: "a.probe", content })) : []
  const lsp = { probe: { command: [process.execPath, LANGUAGE_SERVER, OLD_ERROR], extensions: [".probe"] } }
  const model = await startScriptedModel({
    reply: inOrder([
      { calls: [{ name: "write", args: { fileContent: "probe", file_path: "probe.txt" } }] },
      { calls: [{ name: "read", args: { [STRAY_KEY]: true } }] },
      ...writes.map((args) => ({ calls: [{ name: "write", args }] })),
      { calls: [{ name: "read", args: { filePath: ".", path: "." } }], promptTokens: DEFAULT_COMPACT_AT + 1000 },
    ]),
  })
  try {
    box.write({ "toolmend.json": JSON.stringify({ ...settings, ...SHOWING }) }, box.configDirectory)
    const plugins = copies.flatMap((copy, index) => transplant(copy, `copy-${index}`, box))
    const config = checksDiagnostics ? { lsp } : {}
    const { code, stderr } = await box.run({ baseURL: model.baseURL, plugins, config, timeoutMs: TIMEOUT_MS })

    const { requests } = model
    const [first] = requests.filter((request) => request.tools?.length)
    const write = first?.tools?.find((tool) => tool.function.name === "write")
    const results = toolResults(requests.findLast((request) => toolResults(request).length === 2 + writes.length))
    const seen: Record<Fix, boolean> = {
      "error-message": requests.flatMap(toolResults).some((result) => result.includes(STRAY_KEY)),
      "field-order": Object.keys(write?.function.parameters.properties ?? {})[0] === "filePath",
      "default-limit": requests.some((request) => !request.tools?.length),
      repair: box.files()["probe.txt"] === "probe",
      context: box.log().includes(" limit "),
      diagnostics:
        results.filter((result) => result.includes(OLD_ERROR)).length === 1 && !results.at(-1)?.includes(OLD_ERROR),
    }
    const complaint =
      stripVTControlCharacters(stderr).trim().split("\n").at(-1) ||
      (code === null ? "it timed out" : `it exited with ${code}`)
    return {
      viaPlugin: box.log().includes(" active via=plugin"),
      fixes: (Object.keys(seen) as Fix[]).filter((fix) => seen[fix]),
      ownPrompt: first && tokensIn(new ModelRequest(first).ownBytes),
      failure: first ? undefined : complaint,
    }
  } finally {
    model.close()
    box.remove()
  }
}

/** Makes a copy load in the sandbox the way it does for the user, and gives its config entry if it needs one. */
function transplant(copy: Plugin, name: string, box: Sandbox): { spec: string }[] {
  const source = locate(copy, box.build)
  if (!source) return []
  if (copy.entry) return [{ spec: source }]
  // Not a symlink, which takes a privilege on Windows.
  const passedOn = `export { default } from ${JSON.stringify(pathToFileURL(source).href)}\n`
  box.write({ [`plugins/${name}.js`]: passedOn }, box.configDirectory)
  return []
}

/** Where a copy's code is on this machine, if it is there at all. */
export function locate(copy: Plugin, { major }: Pick<Build, "major">): string | undefined {
  const source = localPath(copy.spec, path.dirname(copy.place.path)) ?? fetched(copy.spec, major)
  return source && fs.existsSync(source) ? source : undefined
}
