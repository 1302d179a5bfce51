import fs from "node:fs"
import path from "node:path"
import type { Settings } from "../../plugin/runtime/options"
import { configDirectory } from "../../plugin/runtime/paths"
import type { OpenCode } from "../install/find-opencode"
import { fileOf, LIST_KEYS, listOf, type Plugin, type Setup } from "../install/setup"
import { localPath } from "../install/specs"
import { locate, type Activity } from "./activity"
import type { Effective } from "./effective"
import { problem, warning, type Finding } from "./finding"

/** 2.x's way to switch a plugin off, by its id. */
const SWITCHED_OFF = "-toolmend"

/** The config file that switches the plugin off, unless a later entry switches it on again. */
export function switchedOffIn({ major, configs, plugins }: Effective): string | undefined {
  if (major === 1) return undefined
  const items = configs.flatMap(({ path: file, value }) =>
    LIST_KEYS.flatMap((key) => listOf({ value }, key).map((item, index) => ({ file, key, index, item }))),
  )
  const last = items.findLast(
    ({ file, key, index, item }) =>
      item === SWITCHED_OFF ||
      plugins.some(
        ({ ours, location, entry }) => ours && location.path === file && entry?.key === key && entry.index === index,
      ),
  )
  return last?.item === SWITCHED_OFF ? last.file : undefined
}

export function openCodeFindings(opencode: OpenCode | undefined, activity: Activity | undefined): Finding[] {
  const pointAtIt = "name the one you use: toolmend doctor --opencode <path>"
  if (!opencode) return [problem("no-opencode", "OpenCode is not on PATH.", `Install it, or ${pointAtIt}`)]
  if (activity && !activity.failure) return []
  const what = activity
    ? `did not finish a test run: ${activity.failure}`
    : "does not answer --version as OpenCode does"
  return [problem("opencode-fails", `${opencode.executable} ${what}.`, `Reinstall it, or ${pointAtIt}`)]
}

/** The reasons why toolmend is inactive, or only partly active. */
export function activityFindings(
  setup: Setup,
  effective: Effective,
  activity: Activity,
  settings: Settings,
): Finding[] {
  const { major, plugins } = effective
  const copies = plugins.filter((plugin) => plugin.ours)
  const found = copies.flatMap((copy) => (locate(copy, effective) ? [] : missing(copy)))
  const [copy] = copies
  const offIn = switchedOffIn(effective)

  if (activity.plugin || activity.patches.includes("repair")) {
    if (activity.repairs) return found
    const message = "toolmend loaded, but did not repair a test call."
    return settings.repair
      ? [...found, problem("no-repair", message, "Run: toolmend update")]
      : [...found, warning("repair-off", "Calls are not repaired.", 'Remove the option "repair": false.')]
  }
  if (offIn) return [problem("inactive", `${offIn} switches toolmend off.`, `Remove "${SWITCHED_OFF}" from it.`)]
  if (found.length) return found
  if (copy) {
    const source = locate(copy, effective) ?? copy.spec
    const fix = `Install it afresh: ${installFor(copy)}`
    return [problem("inactive", `OpenCode does not load toolmend from ${source}.`, fix)]
  }
  const unread = setup.plugins.find((plugin) => plugin.ours)
  const message = unread
    ? `toolmend is named in ${fileOf(unread)}, in a place that OpenCode ${major}.x ignores or overrides.`
    : activity.patches.length
      ? "This build has some of the patches, but does not repair calls."
      : "toolmend is not active: neither the plugin nor the patches."
  return [problem("inactive", message, `Run: ${installFor(unread)}`)]
}

function missing(copy: Plugin): Finding {
  const isLocal = localPath(copy.spec, path.dirname(copy.location.path)) !== undefined
  const what = isLocal ? `${copy.spec}, which does not exist` : "a package that OpenCode has not fetched"
  return problem("missing-copy", `${copy.location.path} names ${what}.`, `Run: ${installFor(copy)}`)
}

export function installFor(copy: Plugin | undefined): string {
  return `toolmend install${copy?.location.scope === "project" ? " --project" : ""}`
}

/** The findings that need no test run, only the config files. */
export function configFindings({ directories }: Setup, { major, plugins }: Effective, complaints: string[]): Finding[] {
  const copies = plugins.filter((plugin) => plugin.ours)
  const found = complaints.map((complaint) => problem("bad-option", complaint, "Correct or remove it."))
  if (copies.length > 1) {
    const message = `toolmend is installed ${copies.length} times, and only one copy's options count`
    const files = [...new Set(copies.map(fileOf))].join(", ")
    found.push(warning("several-copies", `${message}: ${files}.`, "Keep one: toolmend install"))
  }
  const ownFolders = directories.filter((each) => each.readBy.includes(1) && fs.existsSync(each.path))
  const sdkFolders = [configDirectory, ...ownFolders.map((each) => each.path)]
  const fetchesSdk =
    !process.env.npm_config_offline && sdkFolders.some((each) => !fs.existsSync(path.join(each, "node_modules")))
  if (major === 1 && copies.length && fetchesSdk) {
    const message = "OpenCode 1.x has yet to fetch its plugin SDK. Offline, it waits 70 s for that at every start."
    found.push(warning("offline-start", message, "Start it once online, or as: npm_config_offline=true opencode"))
  }
  return found
}
