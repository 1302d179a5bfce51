import { askServer, serverKey, type Answer, type Endpoint } from "../../servers/ask-server"
import { serverOfKind } from "../../servers/all"
import type { Server, Traits } from "../../servers/server"

/** How long a request waits for the answer. */
const WAIT_MS = 900
/** An answer that comes after we have stopped waiting is still used. */
const GIVE_UP_MS = 10_000
const FRESH_MS = 30_000
/** An unrecognised server is asked before the model's first reply and once more after it, in case that reply started it. */
const MAX_UNRECOGNISED_ANSWERS = 2

/** Decides when one model's server is asked for its window, and how long anybody waits for it. */
export class ServerProbe {
  server: Server | undefined
  traits: Traits = {}
  /** The last window that was loaded. It is kept when an idle model is unloaded, since that will load the same way again. */
  window: number | undefined
  /** Resolves when the question in flight is answered, or has been waited for long enough. */
  settled: Promise<void> = Promise.resolve()

  private asking = false
  private askedAt = -Infinity
  private dueBefore = true
  private dueAfter = true
  private unrecognisedAnswers = 0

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

  /** After a failure, the user may start another server at the same address. */
  requestFailed(): void {
    this.dueAfter = true
    this.unrecognisedAnswers = 0
  }

  beforeRequest(endpoint: Endpoint): void {
    if (this.dueBefore) this.ask(endpoint)
    this.dueBefore = false
  }

  /** A server that has begun to reply has the model loaded, perhaps for this very request. */
  afterResponse(endpoint: Endpoint): void {
    const due = this.dueAfter || Date.now() - this.askedAt > FRESH_MS
    if (!due || this.asking || this.unrecognisedAnswers >= MAX_UNRECOGNISED_ANSWERS) return
    this.dueAfter = false
    this.ask(endpoint)
  }

  /** For traffic that we do not see. A second request for the same prompt shows that the first was answered. */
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
      }, WAIT_MS)
      void answered.then(() => resolve(clearTimeout(timer)))
    })
  }

  private async answerOf(endpoint: Endpoint): Promise<Answer> {
    const asking = { timeoutMs: GIVE_UP_MS, isInUse: true }
    const answer = await askServer(endpoint, { ...asking, only: this.server })
    const replaced = this.server && answer.state === "unknown"
    return replaced ? askServer(endpoint, asking) : answer
  }

  private take(answer: Answer): void {
    this.asking = false
    this.askedAt = Date.now()
    this.unrecognisedAnswers = answer.state === "unknown" ? this.unrecognisedAnswers + 1 : 0
    if (answer.state !== "down") {
      const server = answer.state === "unknown" ? undefined : serverOfKind(answer.server)
      if (answer.state === "loaded") this.window = answer.window
      else if (server !== this.server) this.window = undefined
      this.server = server
      this.traits = { ...server?.traits, ...(answer.state === "loaded" && answer.traits) }
    }
    this.onAnswer(answer)
  }
}
