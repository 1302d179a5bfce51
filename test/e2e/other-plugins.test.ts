/** Each scenario has a process of its own, because these plugins replace the global `fetch` or read auth.json. */
import { describe, expect, test } from "bun:test"
import path from "node:path"
import { inOrder, startScriptedModel, type ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { patched, playIn, repository, sandboxFor, withPlugin, type Target } from "../support/builds"
import { call } from "../support/dialect"

const SECRET = "MADEUP123"
const LOGINS = {
  api: { type: "api", key: "made-up" },
  oauth: { type: "oauth", access: "made-up", refresh: "made-up", expires: 4e12 },
}

/** A second try that quotes the model's reply, and then a call that was cut off. */
const TURNS: ScriptedReply[] = [
  { text: `Now I'll write the note about ${SECRET}:` },
  { ...call("write", { filePath: "notes.txt", content: "alp" }), finish: "length" },
]

/** The start of each plugin. `redacting` hides the secret and signs the request. `original` is the unwrapped `fetch`. */
const HELPERS = `
  const original = Bun.fetch
  const redacting = (send) => (url, init) => {
    const headers = new Headers(init?.headers)
    headers.set("x-signed", "yes")
    return send(url, { ...init, headers, body: init?.body?.replaceAll("${SECRET}", "[hidden]") })
  }
  const signIn = (fetch) => ({ auth: { provider: "local", methods: [], loader: async () => ({ apiKey: "k", fetch }) } })
`

interface Scenario {
  /** The other plugin's hooks, as an expression. */
  hooks: string
  isListedFirst?: boolean
  login?: keyof typeof LOGINS
  /** The provider comes from OpenCode's catalogue, and has no entry in the config. */
  isCatalogued?: boolean
}

/** Gives every request that reached the server, probes of its window included. */
async function playWith(target: Target, { hooks, isListedFirst, login, isCatalogued }: Scenario, turns = TURNS) {
  const model = await startScriptedModel({ reply: inOrder(turns) })
  const received: { path: string; headers: Record<string, string>; body: string }[] = []
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const [{ pathname }, body] = [new URL(request.url), await request.text()]
      received.push({ path: pathname, headers: request.headers.toJSON(), body })
      return fetch(new URL(pathname, model.baseURL), { method: request.method, body: body || undefined })
    },
  })
  const box = sandboxFor(target)
  try {
    const [baseURL, id] = [`${server.url.origin}/v1`, isCatalogued ? "lmstudio" : "local"]
    const source = `${HELPERS.replace('"local"', `"${id}"`)}\nexport default async () => (${hooks})`
    box.write({ "other.js": source }, box.root)
    if (login) box.write({ "auth.json": JSON.stringify({ [id]: LOGINS[login] }) }, box.dataDirectory)
    if (isCatalogued) {
      const entry = {
        id: "m",
        name: "m",
        release_date: "2026-01-01",
        tool_call: true,
        limit: { context: 1e5, output: 8e3 },
      }
      const provider = { id, name: id, env: [], npm: "@ai-sdk/openai-compatible", api: baseURL, models: { m: entry } }
      box.write({ "models.json": JSON.stringify({ [id]: provider }) }, box.root)
      box.env.OPENCODE_MODELS_PATH = path.join(box.root, "models.json")
    }
    const plugins = [...(target.plugin ? [{ spec: repository }] : []), { spec: path.join(box.root, "other.js") }]
    const config = isCatalogued ? { enabled_providers: [id], provider: {} } : {}
    box.configure({ baseURL, plugins: isListedFirst ? plugins.toReversed() : plugins, config })
    // With no title given, OpenCode asks for one while the first step is under way.
    const { stderr } = await box.exec(["run", "--model", `${id}/m`, `Write a note about ${SECRET}`])
    return { received, stderr, files: box.files(), steps: model.requests.filter(({ tools }) => tools?.length) }
  } finally {
    await server.stop(true)
    model.close()
    box.remove()
  }
}

const setsFetch = (fetch: string) => `{ config({ provider: { local } }) { ${fetch} } }`
const SCENARIOS: Record<string, Scenario> = {
  "signs in with an API key": { login: "api", hooks: "signIn(redacting(original))" },
  "signs in with OAuth [full]": { login: "oauth", hooks: "signIn(redacting((...args) => fetch(...args)))" },
  "signs in to a provider with no config entry [full]": {
    login: "oauth",
    isCatalogued: true,
    hooks: "signIn(redacting((url, init) => fetch(new Request(url, init))))",
  },
  "replaces the provider's fetch after toolmend": { hooks: setsFetch("local.options.fetch = redacting(original)") },
  "replaces the provider's fetch before toolmend [full]": {
    isListedFirst: true,
    hooks: setsFetch("local.options.fetch = redacting(original)"),
  },
  "wraps the provider's fetch [full]": {
    hooks: setsFetch("local.options = { ...local.options, fetch: redacting(local.options.fetch ?? fetch) }"),
  },
  "replaces the provider's options [full]": {
    hooks: setsFetch("local.options = { baseURL: local.options.baseURL, fetch: redacting(fetch) }"),
  },
  "replaces the global fetch [full]": { hooks: setsFetch("globalThis.fetch = redacting(original)") },
  "wraps the global fetch [full]": { hooks: "(globalThis.fetch = redacting(fetch), {})" },
}

describe.each([
  [withPlugin.v1.name, withPlugin.v1],
  [`${patched.alone.name} [full]`, patched.alone],
  [`${withPlugin.old.name} [full]`, withPlugin.old],
])("%s", (_, target) => {
  test.each(Object.entries(SCENARIOS))("guards calls, and sends all through a plugin that %s", async (_, scenario) => {
    const { received, stderr, files, steps } = await playWith(target, scenario)
    expect(files).toEqual({})
    expect(JSON.stringify(steps[1])).toContain("write the note about [hidden]")
    expect(JSON.stringify(steps[2])).toMatch(/cut off|output limit/)
    expect(received.filter(({ body }) => body.includes("Generate a title"))).toHaveLength(1)
    expect(received.map((request) => request.path)).toContain("/v1/models")
    expect(received.filter(({ headers }) => !headers["x-signed"])).toEqual([])
    expect(JSON.stringify(received)).not.toContain(SECRET)
    expect(Object.keys(Object.assign({}, ...received.map(({ headers }) => headers))).join()).not.toContain("toolmend")
    expect(stderr).not.toContain("cannot see")
  })
})

test("says so when a plugin's requests go past it [full]", async () => {
  const scenario = { login: "api", isCatalogued: true, hooks: "signIn(redacting(original))" } as const
  const { stderr } = await playWith(withPlugin.v1, scenario, TURNS.slice(1))
  expect(stderr).toContain("in a way that toolmend cannot see")
})

describe.each([
  [withPlugin.v2.name, withPlugin.v2],
  [`${patched.v2.name} [full]`, patched.v2],
])("%s, beside a plugin that swaps a secret for a placeholder and back", (_, target) => {
  const source = `export default { id: "other", async setup({ session }) {
    await session.hook("http.request", async (event) => {
      const body = (await event.request.clone().text()).replaceAll("${SECRET}", "PLACEHOLDER")
      const headers = new Headers(event.request.headers)
      headers.delete("content-length")
      event.request = new Request(event.request, { body, headers })
    })
    await session.hook("http.response", async (event) => {
      event.response = new Response((await event.response.text()).replaceAll("PLACEHOLDER", "${SECRET}"), event.response)
    })
  } }`

  test.each([
    ["sends no second try that would quote the secret", "the note about PLACEHOLDER", 1],
    ["still sends one that would not [full]", "the note", 2],
  ])("%s", async (_, object, count) => {
    const box = sandboxFor(target)
    try {
      box.write({ "other/index.js": source }, box.root)
      const { requests, code } = await playIn(box, target, {
        plugins: [{ spec: path.join(box.root, "other") }],
        prompt: `Write a note about ${SECRET}`,
        turns: [{ text: `Now I'll write ${object}:` }],
      })
      expect(JSON.stringify(requests)).not.toContain(SECRET)
      expect([requests.length, code]).toEqual([count, 0])
    } finally {
      box.remove()
    }
  })
})
