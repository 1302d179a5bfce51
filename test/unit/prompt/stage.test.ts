import { expect, test } from "bun:test"
import { shortenPrompt, type Shortener } from "../../../plugin/features/prompt/stage"
import { withSystemText } from "../../../plugin/features/prompt/system"
import type { RequestKind } from "../../../plugin/pipeline/pipeline"
import { Session } from "../../../plugin/pipeline/session"
import type { Ask, Event } from "../../../plugin/pipeline/wire/events"
import { ModelRequest } from "../../../plugin/pipeline/wire/request"
import { createRuntime } from "../../../plugin/runtime/runtime"
import { resolveSettings } from "../../../plugin/runtime/settings"

const END: Event = { type: "end", raw: "" }
const FAILURE: Event = { type: "failure", body: "", raw: "" }
const model = { providerID: "local", id: "m" }

function stageWith(options = {}, shortener: Shortener = async () => (body) => withSystemText(body, () => "short")) {
  const notices: string[] = []
  const { settings } = resolveSettings([{ where: "here", options }])
  const stage = shortenPrompt(
    createRuntime(
      settings,
      (notice) => notices.push(notice),
      () => {},
    ),
    shortener,
  )
  const session = new Session("one")

  /** Sends a request whose own prompt has `tokens`, and says of each try whether it was short. */
  async function send(window: number | undefined, tokens: number, { kind = "step", server }: Extras = {}) {
    const tries: boolean[] = []
    session.window = window
    const messages = [
      { role: "system", content: "word".repeat(tokens) },
      { role: "user", content: "x".repeat(100_000) },
    ]
    const next: Ask = async (request, signal, emit) => {
      tries.push(request.ownBytes < 200)
      return server?.(request, signal, emit) ?? [END]
    }
    const request = new ModelRequest({ messages, tools: [{ function: { name: "read" } }] })
    await stage(next, { session, kind, model, endpoint: { baseURL: "" } })(
      request,
      new AbortController().signal,
      () => {},
    )
    return tries
  }
  return { send, notices, session }
}

interface Extras {
  kind?: RequestKind
  server?: Ask
}

test.each([
  [undefined, 9000, 3100, true],
  [undefined, 9000, 2900, false],
  [undefined, undefined, 50_000, false],
  [true, undefined, 100, true],
  [true, 200_000, 100, true],
])(
  "with shortPrompt %p, a window of %p and a prompt of %p, short is %p",
  async (shortPrompt, window, tokens, isShort) => {
    const { send, notices } = stageWith({ shortPrompt })
    expect([await send(window, tokens), await send(window, tokens)]).toEqual([[isShort], [isShort]])
    expect(notices.length).toBe(isShort && !shortPrompt ? 1 : 0)
  },
)

test("it stays on when the prompt shrinks a little, and goes off when the window grows", async () => {
  const { send } = stageWith()
  expect([await send(9000, 3100), await send(9000, 2900), await send(32_768, 3100)]).toEqual([[true], [true], [false]])
})

test("a summary that is a resumed session's first request is short too", async () => {
  expect(await stageWith().send(9000, 3100, { kind: "compaction" })).toEqual([true])
})

test("a request is sent again, short, only if its refusal taught us a small window and nothing was shown", async () => {
  const triesAfter = (learned: number | undefined, shown: Event[]) => {
    const { send, session } = stageWith()
    const server: Ask = async (_, __, emit) => (emit(shown), (session.window = learned), [FAILURE])
    return send(undefined, 7000, { server })
  }
  expect(await triesAfter(4096, [])).toEqual([false, true])
  expect(await triesAfter(undefined, [])).toEqual([false])
  expect(await triesAfter(4096, [{ type: "text", text: "Hello", raw: "" }])).toEqual([false])
})

test("if shortening fails, the request goes on as it came, with no notice", async () => {
  const { send, notices } = stageWith({}, () => Promise.reject(new Error("no agents")))
  expect([await send(9000, 7000), notices]).toEqual([[false], []])
})
