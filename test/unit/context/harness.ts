import { afterAll } from "bun:test"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { ModelWindows } from "../../../plugin/features/context/model-windows"
import { SessionUsage } from "../../../plugin/features/context/session-usage"
import { useContextStages } from "../../../plugin/features/context/stage"
import { V1Rules } from "../../../plugin/hosts/v1/context-rules"
import { V2Rules } from "../../../plugin/hosts/v2/context-rules"
import { Pipeline } from "../../../plugin/pipeline/pipeline"
import { ModelRequest } from "../../../plugin/pipeline/wire/request"
import { createRuntime } from "../../../plugin/runtime/runtime"
import { resolveSettings } from "../../../plugin/runtime/settings"
import type { Routes } from "../../support/window-servers"

const outputDirectory = path.join(os.tmpdir(), `toolmend-outputs-${process.pid}`)

/** For a file whose tests make the stages save a text. */
export const removeOutputsAfterAll = () => afterAll(() => fs.rmSync(outputDirectory, { recursive: true, force: true }))

/** The context feature's stages alone, for one session, with the server's answers to questions in `routes`. */
export function contextStages(major: 1 | 2, routes: Routes, { declared, options }: any = {}) {
  const notices: string[] = []
  const applied: { isPostponed?: boolean }[] = []
  const { settings } = resolveSettings([{ where: "here", options: { compactOnEmptyCalls: false, ...options } }])
  const runtime = createRuntime(
    settings,
    (message) => notices.push(message),
    () => {},
  )
  runtime.failed = (_, error) => {
    throw error
  }
  const windows = new ModelWindows(runtime, outputDirectory)
  const window = windows.add({
    providerID: "local",
    modelID: "m",
    apiID: "m",
    hosted: false,
    declared,
    rules: major === 1 ? new V1Rules() : new V2Rules(),
    apply: (_, isPostponed) => void applied.push({ isPostponed }),
  })
  const pipeline = new Pipeline()
  useContextStages(runtime, pipeline, windows)
  const session = pipeline.session("one")
  const fetch = async (url: string) => Response.json(routes[new URL(url).pathname]?.(new URL(url)) ?? null)

  /** Sends one request, and gives what the server got and what OpenCode would get. */
  async function send(messages: any[], serve: (request) => Response, { kind = "step", maxTokens = 32_000 }: any = {}) {
    if (kind === "step") session.slot(SessionUsage).stepStarted(window)
    const sent: any[] = []
    const response = await pipeline.respond(
      { session, kind, model: { providerID: "local", id: "m" }, endpoint: { baseURL: "http://127.0.0.1:1/v1", fetch } },
      new ModelRequest({ stream: true, messages, max_tokens: maxTokens }),
      async (body) => serve(sent[sent.push(JSON.parse(body)) - 1]),
    )
    return { sent, status: response.status, text: await response.text() }
  }
  return { send, session, window, notices, applied }
}
