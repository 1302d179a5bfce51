import { createHash } from "node:crypto"
import { mendParsedCall, type Verdict } from "../calls/mend-call"
import { otherTack, CHANGE_TACK_AT, STOP_AT, stopNotice, Streak } from "../turn/loop-limit"
import type { Tools } from "../calls/tools"
import { Recent } from "../runtime/recent"
import type { Runtime } from "../runtime/runtime"
import type { ChatRequest } from "../stream/chat"
import { isMendable, mendResponse } from "../stream/mend-response"

interface Session {
  /** `provider/model`, for the log. */
  model: string | undefined
  /** The latest reply came through the stream mender, so its calls need no second look. */
  isMended: boolean
  /** By call id, for the latest reply: the message that refuses a call, or the note that follows its result. */
  refusals: Map<string, string>
  notes: Map<string, string>
  streak: Streak
  stop: string | undefined
}

const MAX_SESSIONS = 500

/** What both majors do about tool calls, with none of their hook names: verdicts by call, the log, the loop guard. */
export class CallDesk {
  private readonly sessions = new Recent<string, Session>(MAX_SESSIONS)

  constructor(private readonly runtime: Runtime) {}

  /**
   * The model is about to be asked. Gives the reason to interrupt the session, if there is one.
   * Where we mend the stream there never is: a reply of our own ends the turn there.
   */
  beginRequest(sessionID: string, model: string): string | undefined {
    const session = this.session(sessionID)
    const stop = session.isMended ? undefined : this.takeStop(sessionID)
    session.model = model
    session.isMended = false
    session.refusals.clear()
    session.notes.clear()
    session.streak.nextReply()
    return stop
  }

  /** Whether the latest reply's calls have been decided already. */
  isMended(sessionID: string): boolean {
    return this.session(sessionID).isMended
  }

  /** Why the turn should end here, if it should. It is given once. */
  takeStop(sessionID: string): string | undefined {
    const session = this.session(sessionID)
    const { stop } = session
    if (stop === undefined) return undefined
    this.startOver(sessionID)
    return stop
  }

  mend(sessionID: string, request: ChatRequest, response: Response): Response {
    const { runtime } = this
    const session = this.session(sessionID)
    session.isMended = isMendable(response)
    return mendResponse(response, request, runtime.settings, {
      settled: ({ verdict, outgoing: [call] }) => {
        if (call) runtime.guard("record", () => this.record(sessionID, call.id, call.name, verdict))
      },
      withheld: (tool) => {
        runtime.log("withheld", { tool, model: session.model })
        const notice =
          `The model wrote a call to ${tool} as plain JSON, which may be only an example, so it was not run. ` +
          'To run such calls, set the option "bareJsonCalls": "all".'
        runtime.notify(notice, { sessionID, once: `bare-json ${sessionID}` })
      },
      failed: (error) => runtime.failed("stream", error),
    })
  }

  /** A call is about to run. Throws its refusal, and gives repaired arguments when the stream could not carry them. */
  admit(sessionID: string, callID: string, name: string, args: unknown, tools: Tools): object | undefined {
    const session = this.session(sessionID)
    const tool = tools.get(name)
    const repaired = this.runtime.guard("hook", () => {
      if (session.isMended || !tool) return undefined
      session.refusals.delete(callID)
      const verdict = mendParsedCall(args, tool, tools)
      this.record(sessionID, callID, name, verdict)
      if (verdict.outcome !== "repaired") return undefined
      const mended = JSON.parse(verdict.calls[0]?.arguments ?? "") as object
      session.notes.set(callID, `(The arguments were repaired. Call ${name} with: ${Object.keys(mended).join(", ")}.)`)
      return mended
    })
    const refusal = session.refusals.get(callID)
    if (refusal !== undefined) throw new Error(refusal)
    return repaired
  }

  /** Gives the line to add to the result, if any. */
  succeeded(sessionID: string, callID: string): string | undefined {
    this.startOver(sessionID)
    return this.session(sessionID).notes.get(callID)
  }

  /** A tool failed by itself. Gives the advice to add to its error, if any. */
  failed(sessionID: string, callID: string, tool: string, error: string): string | undefined {
    const session = this.session(sessionID)
    // Our own refusals were counted when they were made.
    if (session.refusals.has(callID)) return undefined
    return this.count(session, tool, error, "the tool kept giving the same error")
  }

  /** The user has spoken, or the model has got somewhere. */
  startOver(sessionID: string): void {
    const session = this.session(sessionID)
    session.streak.reset()
    session.stop = undefined
  }

  forget(sessionID: string): void {
    this.sessions.delete(sessionID)
  }

  private record(sessionID: string, callID: string, name: string, verdict: Verdict): void {
    const { log, callListeners } = this.runtime
    const session = this.session(sessionID)
    const { model } = session
    const tool = verdict.outcome === "refused" ? (verdict.tool?.name ?? "?") : name
    const empty =
      verdict.outcome === "refused" ? verdict.kind === "empty" : verdict.outcome === "unchanged" && verdict.empty
    if (verdict.outcome === "refused") {
      session.refusals.set(callID, verdict.message)
      const advice = this.count(session, tool, verdict.message, `refused as ${verdict.kind}`)
      if (advice) session.refusals.set(callID, `${verdict.message}\n${advice}`)
    }
    if (empty) log("empty-args", { tool, model })
    else if (verdict.outcome === "refused") log("refused", { tool, kind: verdict.kind, model })
    else if (verdict.outcome === "repaired") {
      const kind = [...new Set(verdict.changes.map((change) => change.kind))].join(",")
      log("repaired", { tool }, ...verdict.changes.slice(0, 20).map((change) => change.what), { kind, model })
    }
    for (const listener of callListeners) listener({ sessionID, tool, empty })
  }

  private count(session: Session, tool: string, message: string, cause: string): string | undefined {
    if (!this.runtime.settings.loopGuard) return undefined
    const count = session.streak.failed(createHash("sha256").update(`${tool}\n${message}`).digest("base64"))
    const label = tool === "?" ? "tool" : tool
    if (count >= STOP_AT && session.stop === undefined) {
      session.stop = stopNotice(label, cause)
      this.runtime.log("loop-stopped", { tool, model: session.model })
    }
    return count >= CHANGE_TACK_AT ? otherTack(label, count) : undefined
  }

  private session(id: string): Session {
    return (
      this.sessions.get(id) ??
      this.sessions.set(id, {
        model: undefined,
        isMended: false,
        refusals: new Map(),
        notes: new Map(),
        streak: new Streak(),
        stop: undefined,
      })
    )
  }
}
