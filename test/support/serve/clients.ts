/** For each major, the requests that `opencode run` makes of its server. test/e2e/harness.test.ts compares the two. */

export interface Prompt {
  directory: string
  text: string
  providerID: string
  modelID: string
  agent?: string
  /** The session to continue. */
  sessionID?: string
}

export interface Answer {
  sessionID: string
  /** Whether the turn ended in an error, for which `run` exits with 1. */
  failed: boolean
  /** The parts of the model's replies, and the errors, which `run --format json` prints. */
  output: object[]
  /** The permissions that OpenCode asked for. Each was rejected, as `run` does. */
  rejected: string[]
}

export interface Connection {
  /** Sends a request, and gives the JSON of its response. */
  send: (method: string, route: string, body?: object) => Promise<any>
  /** Subscribes to a stream of server-sent events, and waits for its greeting. */
  subscribe: (route: string) => Promise<AsyncIterable<any>>
}

const TITLE = "toolmend"
/** This prompt does what the command of that name does in the TUI. */
const COMPACT = "/compact"

async function promptV1({ send, subscribe }: Connection, prompt: Prompt): Promise<Answer> {
  const { text, providerID, modelID, agent } = prompt
  const permission = ["question", "plan_enter", "plan_exit"].map((name) => ({
    permission: name,
    action: "deny",
    pattern: "*",
  }))
  const sessionID: string = prompt.sessionID ?? (await send("POST", "/session", { title: TITLE, permission })).id
  const answer: Answer = { sessionID, failed: false, output: [], rejected: [] }

  async function follow(events: AsyncIterable<any>) {
    for await (const { type, properties: event } of events) {
      if (type === "permission.asked") {
        answer.rejected.push(event.permission)
        // Rejecting one request also settles the others of its session, which are then gone.
        await send("POST", `/permission/${event.id}/reply`, { reply: "reject" }).catch(() => {})
      }
      if ((event.part ?? event).sessionID !== sessionID) continue
      if (type === "message.part.updated" && isFinished(event.part)) answer.output.push({ part: event.part })
      if (type === "session.error") {
        answer.failed = true
        answer.output.push({ error: event.error })
      }
      if (type === "session.status" && event.status.type === "idle") return
    }
  }

  const events = await subscribe("/event")
  const message = { agent, model: { providerID, modelID }, parts: [{ type: "text", text }] }
  const [route, body] = text === COMPACT ? ["summarize", message.model] : ["message", message]
  await Promise.all([follow(events), send("POST", `/session/${sessionID}/${route}`, body)])
  return answer
}

function isFinished({ type, time, state }) {
  return type === "tool" ? ["completed", "error"].includes(state.status) : type === "text" && time?.end
}

async function promptV2({ send, subscribe }: Connection, prompt: Prompt): Promise<Answer> {
  const { directory, text, providerID, modelID, agent } = prompt
  const model = { providerID, id: modelID }
  const sessionID: string =
    prompt.sessionID ??
    (await send("POST", "/api/session", { title: TITLE, agent, model, location: { directory } })).data.id
  const session = `/api/session/${sessionID}`
  if (prompt.sessionID && agent) await send("POST", `${session}/agent`, { agent })
  if (prompt.sessionID) await send("POST", `${session}/model`, { model })
  const answer: Answer = { sessionID, failed: false, output: [], rejected: [] }

  async function follow(events: AsyncIterable<any>) {
    for await (const { type, data } of events) {
      if (type === "permission.asked") {
        answer.rejected.push(data.action)
        // With a message, the turn goes on without the action.
        const reply = { decision: "reject", message: "Nobody is there to give permission." }
        await send("POST", `/api/session/${data.sessionID}/permission/${data.id}/reply`, reply).catch(() => {})
      }
      if (type === "form.created") {
        await send("DELETE", `/api/session/${data.form.sessionID}/form/${data.form.id}?message=Nobody+is+there.`)
      }
      if (data?.sessionID !== sessionID) continue
      if (/^session\.(?:text\.ended|tool\.(?:success|failed))$/.test(type)) answer.output.push({ part: data })
      // A turn that fails in a step repeats that step's error, which `run` prints only once.
      if (type === "session.step.failed" || (type === "session.execution.failed" && !answer.failed)) {
        answer.failed = true
        answer.output.push({ error: data.error })
      }
      if (/^session\.execution\.(?:succeeded|failed|interrupted)$/.test(type)) return
    }
  }

  const events = await subscribe("/api/event")
  const [route, body] = text === COMPACT ? ["compact", {}] : ["prompt", { text, delivery: "steer" }]
  await Promise.all([follow(events), send("POST", `${session}/${route}`, body)])
  await send("POST", `/api/experimental/session/${sessionID}/wait`)
  return answer
}

/** `prompt` plays one turn. `close` unloads a project, with its plugins and language servers. */
export const clients = {
  1: { prompt: promptV1, close: ({ send }: Connection) => send("POST", "/instance/dispose") },
  2: {
    prompt: promptV2,
    close: ({ send }: Connection, directory: string) =>
      send("DELETE", `/api/debug/location?location[directory]=${encodeURIComponent(directory)}`),
  },
}
