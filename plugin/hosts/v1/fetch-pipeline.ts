import type { Config, Hooks } from "@opencode-ai/plugin"
import { Recent } from "../../runtime/recent"
import type { Runtime } from "../../runtime/runtime"
import { Pipeline, type Turn } from "../../turn/pipeline"
import { compactionRules, maxOutput } from "../../window/compaction-point"
import type { RequestKind } from "../../window/exchange"
import { ModelRequest, splitModelURL } from "../../wire/request"
import { providersToWrap } from "./providers"

type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>

/** Ties a request to its session, model and purpose, which its body does not give. It never reaches the server. */
const TICKET_HEADER = "x-toolmend-request"
const MAX_OPEN_REQUESTS = 1000

export function kindOf(agent: string): RequestKind {
  return agent === "compaction" ? "compaction" : agent === "title" || agent === "summary" ? "other" : "step"
}

/** The pipeline on 1.x, where it sits in each provider's `fetch`. */
export class FetchPipeline extends Pipeline {
  /** The providers whose requests come through. */
  providers: string[] = []
  private readonly tickets = new Recent<string, Omit<Turn, "endpoint">>(MAX_OPEN_REQUESTS)

  constructor(private readonly runtime: Runtime) {
    super()
  }

  readonly hooks: Hooks = {
    config: async (config) => this.wrapProviders(config),
    "chat.message": async ({ sessionID }) => this.session(sessionID).promptStarted(),
    "chat.params": async ({ sessionID, agent, model }) => {
      if (kindOf(agent) === "step") this.session(sessionID).stepStarted(model)
    },
    "chat.headers": async ({ sessionID, agent, model }, { headers }) => {
      if (!this.providers.includes(model.providerID)) return
      const assumedOutput = maxOutput(model.limit, compactionRules(1, []))
      const id = (headers[TICKET_HEADER] = crypto.randomUUID())
      this.tickets.set(id, { session: this.session(sessionID), kind: kindOf(agent), model, assumedOutput })
    },
  }

  /** Any `fetch` that is already set stays inside ours. */
  private wrapProviders(config: Config): void {
    this.providers = this.isEmpty ? [] : providersToWrap(config, this.runtime.settings)
    for (const id of this.providers) {
      const options = (((config.provider ??= {})[id] ??= {}).options ??= {})
      const own = typeof options.fetch === "function" ? (options.fetch as Fetch) : undefined
      options.fetch = this.around(own ?? ((input, init) => fetch(input, init)))
    }
  }

  private around(next: Fetch): Fetch {
    return (input, init) => {
      const headers = new Headers(init?.headers)
      const ticket = this.tickets.get(headers.get(TICKET_HEADER) ?? "")
      if (!ticket) return next(input, init)
      headers.delete(TICKET_HEADER)
      // A `fetch` that the user set may expect the plain object that the SDK passes.
      const plain = { ...init, headers: Object.fromEntries(headers) }
      const { body } = plain
      const { baseURL, isChat } = splitModelURL(input instanceof Request ? input.url : String(input))
      const request = isChat && typeof body === "string" && this.runtime.guard("request", () => ModelRequest.read(body))
      if (!request || !baseURL) return next(input, plain)
      const turn = { ...ticket, endpoint: { baseURL, headers, fetch: next } }
      return this.respond(turn, request, (body, signal) => next(input, { ...plain, body, signal }), plain.signal)
    }
  }
}
