import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { diagnostics } from "../../plugin/hosts/v1/diagnostics"
import { createRuntime } from "../../plugin/runtime/runtime"
import { Pipeline } from "../../plugin/pipeline/pipeline"
import { resolveSettings } from "../../plugin/runtime/settings"
import { check } from "./toy-language"

type DiagnosticsByFile = Record<string, ReturnType<typeof check>>

export interface CallOptions {
  tool?: string
  sessionID?: string
  /** By file, the diagnostics to report in place of the true ones. `undefined` leaves the file out. */
  lists?: Record<string, DiagnosticsByFile[string] | undefined>
  /** Changes the result before the hook sees it. */
  alter?: (result: { title: string; output: string; metadata: any }) => void
}

/** Files of the toy language, whose changes go through the diagnostics hooks. The e2e tests pin the format used here. */
export class EditedProject {
  readonly root = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend diagnostics "))
  readonly spills = path.join(this.root, "spills")
  readonly logged: string[] = []
  readonly hooks: any
  private readonly lists: DiagnosticsByFile = {}

  readonly pipeline = new Pipeline()

  constructor(options: object = {}, files: Record<string, string> = {}) {
    const { settings } = resolveSettings([{ where: "test", options: { tmpDir: this.spills, ...options } }])
    const log = (event: string, fields: unknown) => void this.logged.push(`${event} ${JSON.stringify(fields)}`)
    this.hooks = diagnostics(
      createRuntime(settings, () => {}, log),
      { directory: this.root } as any,
      this.pipeline as any,
    )
    for (const [name, text] of Object.entries(files)) this.save(name, text)
  }

  /** Changes a file with no tool call. */
  save(name: string, text: string) {
    fs.writeFileSync(path.join(this.root, name), text)
    this.lists[path.join(this.root, name)] = check(text)
  }

  nextReply(sessionID = "s") {
    this.pipeline.session(sessionID).stepStarted({ providerID: "local", id: "m" })
  }

  /** Plays one reply with one call, which writes this text to the file. */
  async change(name: string, text: string, callOptions: CallOptions = {}) {
    this.nextReply(callOptions.sessionID)
    const finish = await this.begin(name, callOptions)
    this.save(name, text)
    return finish()
  }

  /** Starts a call. The returned function ends it, and returns the result that the model would read. */
  async begin(name: string, { tool = "edit", sessionID = "s", lists = {}, alter }: CallOptions = {}) {
    const file = path.join(this.root, name)
    const args = { filePath: name }
    await this.hooks["tool.execute.before"]({ tool, sessionID }, { args })
    return async () => {
      const reported = { ...this.lists }
      for (const [other, list] of Object.entries(lists)) {
        if (list) reported[path.join(this.root, other)] = list
        else delete reported[path.join(this.root, other)]
      }
      const others = Object.keys(reported).filter((each) => tool === "write" && each !== file && reported[each].length)
      const blocks = Object.keys(reported)
        .filter((each) => each === file || others.slice(0, 5).includes(each))
        .map((each) => stockBlock(each, each === file, reported[each]))
      const result = { title: name, output: `Done.${blocks.join("")}`, metadata: { diagnostics: reported } }
      alter?.(result)
      await this.hooks["tool.execute.after"]({ tool, sessionID, args }, result)
      return result.output
    }
  }

  emit(type: string, properties: object) {
    return this.hooks.event({ event: { type, properties } })
  }

  [Symbol.dispose]() {
    fs.rmSync(this.root, { recursive: true })
  }
}

function stockBlock(file: string, edited: boolean, list: DiagnosticsByFile[string]) {
  const errors = list.filter(({ severity }) => severity === 1)
  if (!errors.length) return ""
  return [
    `\n\nLSP errors detected in ${edited ? "this file, please fix" : "other files"}:`,
    `<diagnostics file="${file}">`,
    ...errors
      .slice(0, 20)
      .map(({ range: { start }, message }) => `ERROR [${start.line + 1}:${start.character + 1}] ${message}`),
    ...(errors.length > 20 ? [`... and ${errors.length - 20} more`] : []),
    "</diagnostics>",
  ].join("\n")
}
