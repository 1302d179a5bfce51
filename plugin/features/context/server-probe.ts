import { askServer, serverKey, type Answer, type Endpoint } from "../../servers/ask-server"
import type { ServerKind } from "../../servers/reader"

/** Under a second, with room for the work around it. */
const PATIENCE_MS = 900
/** An answer that comes after we have stopped waiting is still used. */
const GIVE_UP_MS = 10_000
const FRESH_MS = 30_000
/** Once before the model's first reply and once after it, in case that reply is what started the server. */
const ASKS_OF_A_STRANGER = 2

/** Decides when one model's server is asked for its window, and how long anybody waits for it. */
export class ServerProbe {
  server: ServerKind | undefined
  /** The last window that was loaded. It outlives an idle unload, since the model comes back as it was. */
  window: number | undefined
  /** Resolves when the question in flight is answered, or has been waited for long enough. */
  settled: Promise<void> = Promise.resolve()

  private asking = false
  private askedAt = -Infinity
  private dueBefore = true
  private dueAfter = true
  private unreadable = 0

  /** `slowServers` is shared by all models, so that each such server is waited for only once. */
  constructor(
    private readonly slowServers: Set<string>,
    private readonly onAnswer: (answer: Answer) => void,
  ) {}

  /** Between two prompts the user may have reloaded the model. */
  promptStarted(): void {
    this.dueBefore ||= this.server !== undefined
    this.dueAfter = true
  }

  /** After a failure, the server may come back as another one. */
  requestFailed(): void {
    this.dueAfter = true
    this.unreadable = 0
  }

  beforeRequest(endpoint: Endpoint): void {
    if (this.dueBefore) this.ask(endpoint)
    this.dueBefore = false
  }

  /** A server that has begun to reply has the model loaded, perhaps for this very request. */
  afterResponse(endpoint: Endpoint): void {
    const due = this.dueAfter || Date.now() - this.askedAt > FRESH_MS
    if (!due || this.asking || this.unreadable >= ASKS_OF_A_STRANGER) return
    this.dueAfter = false
    this.ask(endpoint)
  }

  /** For traffic that we do not see: by a prompt's second request, its first has been answered. */
  betweenRequests(endpoint: Endpoint): void {
    if (this.dueBefore) this.beforeRequest(endpoint)
    else this.afterResponse(endpoint)
  }

  private ask(endpoint: Endpoint): void {
    if (this.asking) return
    this.asking = true
    const answered = this.answerOf(endpoint).then((answer) => this.take(answer))
    const server = serverKey(endpoint.baseURL)
    if (this.slowServers.has(server)) return
    this.settled = new Promise((resolve) => {
      const timer = setTimeout(() => {
        this.slowServers.add(server)
        resolve()
      }, PATIENCE_MS)
      void answered.then(() => resolve(clearTimeout(timer)))
    })
  }

  private async answerOf(endpoint: Endpoint): Promise<Answer> {
    const asking = { timeoutMs: GIVE_UP_MS, isInUse: true }
    const answer = await askServer(endpoint, { ...asking, server: this.server })
    const replaced = this.server && answer.state === "unknown"
    return replaced ? askServer(endpoint, asking) : answer
  }

  private take(answer: Answer): void {
    this.asking = false
    this.askedAt = Date.now()
    this.unreadable = answer.state === "unknown" ? this.unreadable + 1 : 0
    if (answer.state !== "down") {
      const server = answer.state === "unknown" ? undefined : answer.server
      if (answer.state === "loaded") this.window = answer.window
      else if (server !== this.server) this.window = undefined
      this.server = server
    }
    this.onAnswer(answer)
  }
}
