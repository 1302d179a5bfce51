import { Recent } from "../runtime/recent"
import type { Endpoint } from "../servers/ask-server"
import type { RequestKind } from "../features/context/exchange"
import type { Ask } from "./wire/events"
import { askOver, type Send } from "./wire/read-reply"
import type { ModelRequest } from "./wire/request"
import { writeReply } from "./wire/write-reply"
import { keptAlive } from "./keep-alive"
import { Session, type ToolCall } from "./session"

/** One request to a model, as the host knows it. */
export interface Turn {
  session: Session
  kind: RequestKind
  model: { providerID: string; id: string }
  endpoint: Omit<Endpoint, "model">
  /** The output limit that OpenCode built the request with, where the host knows it this early. */
  assumedOutput?: number
  /** The first token may take longer than OpenCode would wait. */
  isPatient?: boolean
}

export type Stage = (next: Ask, turn: Turn) => Ask

/** From the outside in. `calls` needs the `max_tokens` that is really sent, and `window` what became of the calls. */
const ORDER = ["loops", "ask-again", "window", "calls", "repetition", "requests"] as const
/** OpenCode gives up after 300 s. Until then an HTTP error can still keep its status. */
const BEFORE_TIMEOUT_MS = 280_000
const MAX_SESSIONS = 1000

/** The stages and the sessions of one open project. Each feature adds its stages, so any of them can be left out. */
export class Pipeline {
  private readonly stages = new Map<(typeof ORDER)[number], Stage>()
  private readonly sessions = new Recent<string, Session>(MAX_SESSIONS)

  get isEmpty(): boolean {
    return this.stages.size === 0
  }

  use(place: (typeof ORDER)[number], stage: Stage): void {
    this.stages.set(place, stage)
  }

  session(id: string): Session {
    return this.sessions.get(id) ?? this.sessions.set(id, new Session(id))
  }

  call(sessionID: string, id: string, tool: string): ToolCall {
    return { session: this.session(sessionID), id, tool }
  }

  respond(turn: Turn, request: ModelRequest, send: Send, signal?: AbortSignal | null): Promise<Response> {
    const ask = ORDER.reduceRight((next, place) => this.stages.get(place)?.(next, turn) ?? next, askOver(send))
    const patiently = turn.isPatient ? keptAlive(ask, BEFORE_TIMEOUT_MS) : ask
    return writeReply((signal, emit) => patiently(request, signal, emit), signal)
  }
}
