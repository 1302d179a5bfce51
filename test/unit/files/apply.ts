import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { FileGuard } from "../../../plugin/features/files/guard"
import { applyPatch, parsePatch } from "../../../plugin/features/files/patch-text"
import { Pipeline } from "../../../plugin/pipeline/pipeline"
import { createRuntime } from "../../../plugin/runtime/runtime"
import type { Case } from "./cases"

let count = 0

const RULES = [
  { action: "*", resource: "*", effect: "allow" },
  { action: "external_directory", resource: "*", effect: "ask" },
  { action: "read", resource: "*.env", effect: "ask" },
] as const

export type Refusal = { outcome: "refused"; kind: string; message: string }

/** The whole guard on a real folder, around tools that do literally what they are told. */
export class GuardedProject {
  static readonly open = new Set<GuardedProject>()
  readonly root = path.join(fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-files-"))), "shop")
  private readonly pipeline = new Pipeline()
  private readonly guard: FileGuard
  private kind = ""

  constructor(files: Record<string, string | Buffer | undefined> = {}) {
    const { root } = this
    GuardedProject.open.add(this)
    fs.mkdirSync(root, { recursive: true })
    for (const [name, text] of Object.entries(files)) if (text !== undefined) this.put(name, text)
    const log = (event: string, fields: any) => {
      if (event === "error") throw new Error(`the guard failed: ${JSON.stringify(fields)}`)
      this.kind = fields.kind
    }
    this.guard = new FileGuard(
      createRuntime({ log: true } as any, () => {}, log as any),
      {
        directory: root,
        root,
        pathKey: "filePath",
        expandsDollars: true,
        forcesCrlf: true,
        matchesBeforeAsking: true,
        resolve: (given) => path.resolve(root, given),
        resourceOf: (file) => path.relative(root, file),
      },
    )
  }

  put(name: string, text: string | Buffer) {
    fs.mkdirSync(path.dirname(path.resolve(this.root, name)), { recursive: true })
    fs.writeFileSync(path.resolve(this.root, name), text)
  }

  get(name: string) {
    const file = path.resolve(this.root, name)
    return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : undefined
  }

  get session() {
    return this.pipeline.session("session")
  }

  remove() {
    GuardedProject.open.delete(this)
    fs.rmSync(path.dirname(this.root), { recursive: true })
  }

  /** Sends a call in a step of its own, unless `sameStep`. `run` stands for a command, and gives its output. */
  async send(
    tool: string,
    sent: object,
    { sameStep = false, run = () => "" } = {},
  ): Promise<Refusal | { note?: string }> {
    const call = this.pipeline.call("session", String(count++), tool)
    if (!sameStep) call.session.stepStarted({ providerID: "local", id: "m" })
    const args: any = { ...sent }
    try {
      Object.assign(args, await this.guard.admit(call, args, async () => [...RULES]))
    } catch (error) {
      const { message } = error as Error
      if (message.startsWith("the guard failed")) throw error
      return { outcome: "refused", kind: this.kind, message }
    }
    const output = tool === "bash" ? run() : this.run(tool, args)
    return { note: this.guard.succeeded(call.session, call.id, () => output) }
  }

  private run(
    tool: string,
    { filePath, content, oldString, newString, replaceAll, patchText, offset = 1, limit = 2000 }: any,
  ) {
    if (tool === "apply_patch") {
      for (const patch of parsePatch(patchText)) this.put(patch.path, applyPatch(patch, this.get(patch.path) ?? "")!)
      return ""
    }
    const found = this.get(filePath)
    // OpenCode would ask the user about a path outside the project, and report a missing file.
    if (!path.resolve(this.root, filePath).startsWith(this.root + path.sep)) return ""
    if (found === undefined && (tool === "read" || oldString)) return ""
    const bom = found?.startsWith("\uFEFF") ? "\uFEFF" : ""
    const text = (found ?? "").slice(bom.length)
    if (tool === "read") {
      const lines = text.replace(/\r?\n$/, "").split(/\r?\n/)
      const shown = lines.slice(offset - 1, offset - 1 + limit).map((line, index) => `${offset + index}: ${line}`)
      const next = offset + shown.length
      return (
        shown.join("\n") + (next > lines.length ? "" : `\n[Output truncated. Continue reading with offset: ${next}]`)
      )
    }
    content ??= oldString ? undefined : newString
    if (content === undefined) {
      const ended = (each: string) => each.replace(/\r?\n/g, text.includes("\r\n") ? "\r\n" : "\n")
      // In a file of mixed endings, 1.x finds lines that end in LF by comparing them trimmed.
      const loosely = new RegExp(oldString.replace(/[^\w\s]/g, "\\$&").replace(/\r?\n/g, "\\r?\\n"))
      const pieces =
        text.includes(ended(oldString)) || !text.includes("\r\n") ? text.split(ended(oldString)) : text.split(loosely)
      if (pieces.length !== 2 && !(replaceAll && pieces.length > 2))
        throw new Error(`no exact, unique text: ${JSON.stringify(oldString)}`)
      content = pieces.join(ended(newString))
    }
    this.put(filePath, content.startsWith(bom) ? content : bom + content)
    return ""
  }
}

/** What one edit or write leaves of a file, or its refusal. With `insists`, a refused call is sent once more. */
export async function apply({ name, before, read, args }: Omit<Case, "what" | "after">, insists = false) {
  const project = new GuardedProject({ [name]: before })
  try {
    if (read) await project.send("read", { filePath: name, limit: Infinity })
    const send = () => project.send("content" in args ? "write" : "edit", { ...args, filePath: name })
    let result = await send()
    if (insists && "kind" in result) result = await send()
    return "kind" in result ? result : project.get(name)!
  } finally {
    project.remove()
  }
}
