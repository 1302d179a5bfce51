import type { Config, Hooks } from "@opencode-ai/plugin"
import { Recent } from "../../runtime/recent"
import type { Runtime } from "../../runtime/runtime"
import { isPatientWith } from "../../pipeline/keep-alive"
import { Pipeline, type RequestContext, type RequestKind } from "../../pipeline/pipeline"
import { splitModelURL } from "../../pipeline/wire/request"
import { RequestReader } from "../../pipeline/wire/request-reader"
import { isOpenModel, providersToWrap } from "./providers"

type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>

/** Ties a request to its session, model and purpose, which its body does not give. It never reaches the server. */
const TICKET_HEADER = "x-toolmend-request"
const CHAT_SDKS = ["@ai-sdk/openai-compatible", "@openrouter/ai-sdk-provider"]
const MAX_OPEN_REQUESTS = 1000

export function kindOf(agent: string): RequestKind {
  return agent === "compaction" ? "compaction" : agent === "title" || agent === "summary" ? "other" : "step"
}

/** The pipeline on 1.x, where it sits in each provider's `fetch`. */
export class FetchPipeline extends Pipeline {
  /** The providers whose own `fetch` is ours. */
  private wrapped: string[] = []
  private config: Config = {}
  private hasGlobalFetch = false
  private readonly requests = new RequestReader()
  private readonly tickets = new Recent<string, Omit<RequestContext, "endpoint">>(MAX_OPEN_REQUESTS)

  constructor(private readonly runtime: Runtime) {
    super()
  }

  readonly hooks: Hooks = {
    config: async (config) => this.wrapProviders(config),
    "chat.message": async ({ sessionID }) => this.session(sessionID).promptStarted(),
    "chat.params": async ({ sessionID, agent, model }) => {
      if (kindOf(agent) === "step") this.session(sessionID).stepStarted(model, agent)
    },
    "chat.headers": async ({ sessionID, agent, model }, { headers }) => {
      if (!this.reads(model)) return
      if (!this.wrapped.includes(model.providerID)) this.wrapGlobalFetch()
      const id = (headers[TICKET_HEADER] = crypto.randomUUID())
      this.tickets.set(id, { session: this.session(sessionID), kind: kindOf(agent), model })
    },
  }

  /** Whether a model's requests come through. */
  reads(model: { providerID: string; id: string; api: { npm: string } }): boolean {
    if (this.wrapped.includes(model.providerID)) return true
    return !this.isEmpty && CHAT_SDKS.includes(model.api.npm) && isOpenModel(model, this.runtime.settings)
  }

  /** An entry in the config would switch a provider on, so those with none are reached here. Other requests have no ticket. */
  private wrapGlobalFetch(): void {
    if (!this.hasGlobalFetch) globalThis.fetch = Object.assign(this.around(fetch), fetch)
    this.hasGlobalFetch = true
  }

  /** Any `fetch` that is already set stays inside ours. */
  private wrapProviders(config: Config): void {
    this.config = config
    this.wrapped = this.isEmpty ? [] : providersToWrap(config, this.runtime.settings)
    for (const id of this.wrapped) {
      const options = (((config.provider ??= {})[id] ??= {}).options ??= {})
      const own = typeof options.fetch === "function" ? (options.fetch as Fetch) : undefined
      options.fetch = this.around(own ?? ((input, init) => fetch(input, init)))
    }
  }

  private around(next: Fetch): Fetch {
    return async (input, init) => {
      const headers = new Headers(init?.headers)
      const ticket = this.tickets.get(headers.get(TICKET_HEADER) ?? "")
      if (!ticket) return next(input, init)
      headers.delete(TICKET_HEADER)
      // A `fetch` that the user set may expect the plain object that the SDK passes.
      const plain = { ...init, headers: Object.fromEntries(headers) }
      const { body } = plain
      const { baseURL, isChat } = splitModelURL(input instanceof Request ? input.url : String(input))
      const request =
        isChat &&
        typeof body === "string" &&
        this.runtime.guard("request", () => this.requests.read(ticket.session.id, body))
      if (!request || !baseURL) return next(input, plain)
      const connection = { ...this.config.provider?.[ticket.model.providerID]?.options, baseURL }
      const isPatient = this.runtime.settings.mendRequests && isPatientWith(connection)
      const context = { ...ticket, isPatient, endpoint: { baseURL, headers, fetch: next } }
      return this.respond(context, request, (body, signal) => next(input, { ...plain, body, signal }), plain.signal)
    }
  }
}
