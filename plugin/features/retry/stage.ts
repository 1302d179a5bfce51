import type { Runtime } from "../../runtime/runtime"
import { finalError } from "../../pipeline/wire/errors"
import type { Event } from "../../pipeline/wire/events"
import { END, finishEvent, textEvent } from "../../pipeline/wire/make-events"
import type { ModelRequest } from "../../pipeline/wire/request"
import { keptAlive } from "../../pipeline/keep-alive"
import type { Stage } from "../../pipeline/pipeline"
import { StallDetector, STALLS, type Stall } from "./stalls"

const MORE_TRIES = 3
/** Of a reply that was no answer, the model is shown this much: more would invite it to go on in the same way. */
const QUOTED_CHARACTERS = { usual: 2000, repetition: 200 }
const WAY_ON =
  "If there is work left, make the next tool call now. If you are done, or need something from the user, say so plainly."

/** Asks the model again, inside the same reply, when what it said is no answer. */
export function askAgain(runtime: Runtime): Stage {
  return (next, { session, kind }) =>
    async (first, signal, emit) => {
      if (kind !== "step" || !first.mayCall) return next(first, signal, emit)
      let request = first
      let earlier: { stall: Stall; ending: Event[] } | undefined
      let isTextOpen = false

      for (let tries = 0; ; tries++) {
        const reply = new StallDetector()
        // Held until it is known whether the reply ends here. The last try's usage is the size of the context.
        const ending: Event[] = []
        const shown = (events: Event[]) => {
          const out: Event[] = []
          for (const event of events) {
            if (isTextOpen && event.type === "text" && reply.text === "") out.push(textEvent("\n\n"))
            reply.push(event)
            if (isEnding(event)) ending.push(event)
            else out.push(event)
          }
          return out
        }
        const ask = earlier ? keptAlive(next, 0) : next
        const rest = shown(await ask(request, signal, (events) => emit(shown(events))))
        // An HTTP error has to be the first event, to keep its status.
        if (rest.length > 0) emit(rest)
        isTextOpen ||= reply.text !== ""

        const last = ending.at(-1)
        if (last?.type !== "end" && last?.type !== "failure") return ending
        const stall = signal.aborted
          ? undefined
          : runtime.guard("retry", () => reply.end(last, first.prompt, earlier?.stall))
        if (!stall) {
          // A further try that the server turns down must not make an error of a turn that had ended quietly.
          const isTurnedDown = last.type === "failure" && reply.isSilent && !signal.aborted
          if (earlier && last.type === "end") session.count("recovered")
          return earlier && isTurnedDown && earlier.stall !== "parser-error" ? earlier.ending : ending
        }
        if (tries === MORE_TRIES) {
          runtime.log("retry-stopped", { kind: stall, model: session.model })
          return givingUp(stall, ending, isTextOpen)
        }
        runtime.log("retry", { kind: stall, try: tries + 1, model: session.model })
        earlier = { stall, ending }
        request = withReminder(request, stall, reply.text)
        // The response starts here at the latest, so that OpenCode can cancel it.
        emit([])
      }
    }
}

function isEnding({ type }: Event): boolean {
  return type === "finish" || type === "usage" || type === "end" || type === "failure"
}

function withReminder(request: ModelRequest, stall: Stall, said: string): ModelRequest {
  const kept =
    stall === "repetition" ? said.slice(0, QUOTED_CHARACTERS.repetition) : said.slice(-QUOTED_CHARACTERS.usual)
  // The round trip replaces half a character left at the cut, which some servers reject.
  return request.withExchange(Buffer.from(kept).toString().trim(), `${STALLS[stall].model} ${WAY_ON}`)
}

function givingUp(stall: Stall, ending: Event[], isTextOpen: boolean): Event[] {
  const notice =
    `toolmend ended this turn: the model gave no answer in four tries, and its last reply ${STALLS[stall].user}. ` +
    "Try /compact, a smaller step or another model. `toolmend doctor` checks the server's window and chat template."
  // Stock OpenCode ends with an error here too, and scripts count on its exit code.
  if (stall === "parser-error") return [finalError(notice, "parser_failed")]
  const usage = ending.filter(({ type }) => type === "usage")
  return [textEvent(isTextOpen ? `\n\n${notice}` : notice), finishEvent("stop"), ...usage, END]
}
