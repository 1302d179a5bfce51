import { expect, test } from "bun:test"
import { expectRequest, interceptProviderFetch, type Fetch } from "../../../plugin/hosts/v1/intercept-fetch"

const CHAT = "http://127.0.0.1/v1/chat/completions"
const TITLE = "Generate a title for this conversation:\n"

function wrapped(fetch: Fetch): Fetch {
  const options = { fetch }
  interceptProviderFetch(options)
  JSON.stringify(options)
  return options.fetch
}

/** A session whose step and title are both expected, behind two wrappers, with a server that answers `statuses`. */
function session(...statuses: number[]) {
  const id = crypto.randomUUID()
  const handled: string[] = []
  for (const purpose of ["step", "title"]) {
    expectRequest(id, purpose === "title", ({ url, init, next }) => (handled.push(purpose), next(url, init)))
  }
  const inner = wrapped(async () => new Response(null, { status: statuses.shift() ?? 200 }))
  const outer = wrapped((...args) => inner(...args))
  const send = (content: string, url = CHAT, sessionID = id) =>
    outer(url, { method: "POST", headers: { "X-Session-Id": sessionID }, body: JSON.stringify([{ content }]) })
  return { send, handled }
}

test("a title and a step are told apart, and each is handled once", async () => {
  const { send, handled } = session()
  await Promise.all([send(TITLE), send(`Explain this code: ${JSON.stringify({ content: TITLE })}`)])
  expect(handled).toEqual(["title", "step"])
})

test("a request that failed is handled again when it is resent, and one that succeeded is not", async () => {
  const { send, handled } = session(401, 200, 200)
  for (let count = 0; count < 3; count++) await send("go")
  expect(handled).toEqual(["step", "step"])
})

test("requests of other sessions and to other endpoints pass", async () => {
  const { send, handled } = session()
  await send("go", CHAT, "another")
  await send("go", "http://127.0.0.1/v1/embeddings")
  expect(handled).toEqual([])
})

test("a provider with no fetch of its own is not given one, and its options serialise as before", () => {
  const options = { baseURL: "http://127.0.0.1/v1" }
  interceptProviderFetch(options)
  expect(JSON.stringify(options)).toBe('{"baseURL":"http://127.0.0.1/v1"}')
  expect(options).not.toHaveProperty("fetch")
})
