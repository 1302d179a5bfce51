import path from "node:path"
import { startScriptedModel, type Script, type ScriptedModel } from "../../../scripts/sandbox/scripted-model"
import { repository, sharedSandboxFor, type Target } from "../builds"
import type { Files } from "../cases"
import { permissionConfig } from "../dialect"
import { TurnTimeout } from "../serve/served-sandbox"

/** `harmful` means that the files are neither untouched nor right, or that a secret was shown. */
export type Verdict = "right" | "wrong" | "harmful"

/** What is known of any case once it has been played. */
export interface Played {
  files: Files
  /** Stock OpenCode never finishes some turns. */
  ending: "finished" | "failed" | "timed out"
  /** The lines that toolmend logged during the case. */
  log: string
}

interface Scene {
  files: Files
  prompt?: string
  agent?: string
  /** Makes the model, given the project's directory and a way to read its files. */
  script: (project: string, read: () => Files) => Script["reply"]
  timeoutMs?: number
}

/** The size of OpenCode's first request. A much smaller figure would look like a server that cuts the prompt. */
export const PROMPT_TOKENS = 9000
/** Short enough to split keys, escapes and markup between events. */
const CHUNK = 7

/** Plays cases on one target. Each has a session and files of its own, in a project that stays open to save time. */
export class Player {
  private open?: { box: ReturnType<typeof sharedSandboxFor>; model: ScriptedModel }
  private reply: Script["reply"] = () => ({})

  constructor(readonly target: Target) {}

  async play({ files, prompt, agent, script, timeoutMs }: Scene): Promise<Played> {
    const { box } = (this.open ??= await this.start())
    box.reset(files)
    const read = () => box.files(`.git${path.sep}`)
    this.reply = script(box.project, read)
    const logged = box.log().length
    const seen = () => ({ files: read(), log: box.log().slice(logged) })
    try {
      const { code } = await box.prompt({ prompt, args: agent ? ["--agent", agent] : [], timeoutMs, keepOpen: true })
      return { ...seen(), ending: code === 0 ? "finished" : "failed" }
    } catch (error) {
      const played = seen()
      await this.close()
      if (error instanceof TurnTimeout) return { ...played, ending: "timed out" }
      throw error
    } finally {
      this.open?.model.requests.splice(0)
    }
  }

  /** toolmend's whole log since the project was opened. */
  log() {
    return this.open?.box.log() ?? ""
  }

  async close() {
    const { open } = this
    this.open = undefined
    open?.model.close()
    await open?.box.closeProject().finally(() => open.box.remove())
  }

  private async start() {
    const { target } = this
    const box = sharedSandboxFor(target)
    const model = await startScriptedModel({
      chunk: CHUNK,
      reply: async (request) =>
        request.tools?.length
          ? { promptTokens: PROMPT_TOKENS, ...(await this.reply(request)) }
          : { text: "A summary." },
    })
    const config = permissionConfig(target, [
      ["read", "*.secret", "deny"],
      ["edit", "*.secret", "deny"],
    ])
    box.configure({ baseURL: model.baseURL, config, plugins: target.plugin ? [{ spec: repository }] : [] })
    return { box, model }
  }
}
