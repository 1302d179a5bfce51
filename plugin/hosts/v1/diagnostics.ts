import os from "node:os"
import path from "node:path"
import type { Hooks } from "@opencode-ai/plugin"
import { sourceOf } from "../../features/diagnostics/files"
import type { Edit } from "../../features/diagnostics/review"
import type { Spills } from "../../features/diagnostics/spill"
import type { Result, Trimmer } from "../../features/diagnostics/trimmer"
import { dataDirectory } from "../../runtime/paths"
import type { Runtime } from "../../runtime/runtime"
import type { Feature } from "./mount"
import { EditedFiles } from "../../features/diagnostics/state"

type Event = Parameters<NonNullable<Hooks["event"]>>[0]["event"]

/** What we use of the metadata of write, edit and apply_patch. */
interface Metadata {
  diagnostics?: unknown
  truncated?: boolean
  files?: { filePath: string; relativePath: string; type: string; movePath?: string }[]
}

const PATCHED_FILE = /^\*\*\* (?:Add|Update) File:(.+)$/gm
const SWEEP_INTERVAL_MS = 60 * 60 * 1000

export const diagnostics: Feature = (runtime, { directory }, pipeline) => {
  const { settings } = runtime
  if (!settings.diagnostics) return {}

  // Both hooks get the same arguments object. It is a weak key because no hook follows a call that failed.
  const textsBefore = new WeakMap<object, Map<string, string | undefined>>()
  let config: { lsp?: unknown } | undefined
  let engine: Promise<Engine> | undefined
  let nextSweep = 0
  const load = () => (engine ??= startEngine(runtime, directory))

  function editsOf(sessionID: string, args: object, { files }: Metadata): Edit[] {
    const editOf = (file: string, label: string): Edit => ({
      file,
      label,
      before: textsBefore.get(args)?.get(file),
      racing:
        pipeline
          .session(sessionID)
          .slot(EditedFiles)
          .files.filter((each) => each === file).length > 1,
    })
    if (!Array.isArray(files)) return filesNamedIn(args, directory).map((file) => editOf(file, "this file"))
    return files.map(({ filePath, relativePath, type, movePath }) => ({
      ...editOf(filePath, relativePath),
      deleted: type === "delete",
      ...(movePath ? { file: movePath, movedFrom: filePath } : {}),
    }))
  }

  return {
    config: async (loaded) => void (config = loaded),

    "tool.execute.before": runtime.safely("diagnostics", async ({ tool, sessionID }, { args }) => {
      if ((config && !config.lsp) || !settings.tools.includes(tool)) return
      const files = filesNamedIn(args, directory)
      if (!files.length) return
      textsBefore.set(args, new Map(files.map((file) => [file, sourceOf(file)])))
      pipeline
        .session(sessionID)
        .slot(EditedFiles)
        .files.push(...files)
    }),

    "tool.execute.after": runtime.safely("diagnostics", async ({ tool, sessionID, args }, result) => {
      const metadata: Metadata = result?.metadata ?? {}
      const lists = metadata.diagnostics
      if (typeof lists !== "object" || !lists || !Object.keys(lists).length || typeof result.output !== "string") return
      const { trimmer, spills } = await load()
      if (Date.now() >= nextSweep) {
        nextSweep = Date.now() + SWEEP_INTERVAL_MS
        spills.removeExpired()
      }
      const scope: Result["scope"] = tool === "write" ? "project" : "edited"
      const trimmed = trimmer.trim({
        sessionID,
        output: result.output,
        title: result.title ?? "",
        diagnostics: lists,
        truncated: metadata.truncated === true,
        edits: editsOf(sessionID, args, metadata),
        scope: settings.tools.includes(tool) ? scope : "none",
      })
      Object.assign(result, trimmed)
    }),

    event: runtime.safely("diagnostics", async ({ event }) => {
      const sessionID = sessionThatForgot(event)
      if (sessionID === undefined) return
      if (engine) (await engine).trimmer.forget(sessionID)
      if (event.type === "session.deleted") (await load()).spills.removeSession(sessionID)
    }),
  }
}

interface Engine {
  trimmer: Trimmer
  spills: Spills
}

/** The code is imported on first use, because most users have no language server. */
async function startEngine(runtime: Runtime, directory: string): Promise<Engine> {
  const [{ Trimmer }, { Spills }] = await Promise.all([
    import("../../features/diagnostics/trimmer"),
    import("../../features/diagnostics/spill"),
  ])
  // Every agent may read OpenCode's tool-output directory without asking.
  const { cap, tmpDir = path.join(dataDirectory, "tool-output") } = runtime.settings
  const spills = new Spills(
    path.resolve(
      directory,
      tmpDir.replace(/^~(?=$|[\\/])/, () => os.homedir()),
    ),
  )
  const trimmer = new Trimmer(cap, (sessionID, text) => runtime.guard("spill", () => spills.write(sessionID, text)))
  return { trimmer, spills }
}

function filesNamedIn(args: unknown, directory: string): string[] {
  const { filePath, patchText } = (args ?? {}) as { filePath?: unknown; patchText?: unknown }
  if (typeof filePath === "string") return [path.resolve(directory, filePath)]
  if (typeof patchText !== "string") return []
  return Array.from(patchText.matchAll(PATCHED_FILE), ([, name = ""]) => path.resolve(directory, name.trim()))
}

/** The session whose earlier results the model can no longer see: compacted, pruned, undone or deleted. */
function sessionThatForgot(event: Event): string | undefined {
  switch (event.type) {
    case "session.compacted":
    case "message.removed":
    case "message.part.removed":
      return event.properties.sessionID
    case "session.deleted":
      return event.properties.info.id
    case "message.part.updated": {
      const { part } = event.properties
      const pruned = part.type === "tool" && part.state.status === "completed" && part.state.time.compacted
      return pruned ? part.sessionID : undefined
    }
    default:
      return undefined
  }
}
