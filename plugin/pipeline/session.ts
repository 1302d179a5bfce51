import type { Tools } from "../features/calls/tools"
import { Recent } from "../runtime/recent"
import type { ModelWindow } from "../features/context/model-window"
import { SessionUsage } from "../features/context/session-usage"
import { LoopLimit } from "../features/loops/loop-limit"

export type Deed = "repaired" | "refused" | "recovered" | "loop-stopped" | "file-mended" | "file-refused"

interface Signal {
  promise: Promise<void>
  resolve(): void
}

/** A call that names a file, from its check to its result. */
export interface RunningFileCall {
  id: string
  tool: string
  file: string
  checked: Signal
  ended: Signal
  /** The line that follows its result. */
  note?: string
  /** The file's text with the line endings that it should be left with. */
  endings?: string
}

/** A call that OpenCode is about to run, or has run. */
export interface ToolCall {
  session: Session
  id: string
  tool: string
}

const REMEMBERED_INSERTS = 16

/** All that is remembered of one of OpenCode's sessions. */
export class Session {
  /** `provider/model` of the latest step, for the log. */
  model: string | undefined
  window: ModelWindow | undefined
  /** The tools of the latest step, where the host says which they are. */
  tools: () => Tools = () => new Map()
  /** The latest reply came through the pipeline, so its calls need no second look. */
  isMended = false
  /** By call id, for the latest reply: the message that refuses a call, or the note that follows its result. */
  readonly refusals = new Map<string, string>()
  readonly notes = new Map<string, string>()
  /** By call id, for the latest reply: the calls that have reached their tools. */
  readonly admitted = new Map<string, { identity: string; isInsert: boolean }>()
  /** The inserts that have succeeded since the user last spoke. */
  inserts = new Recent<string, true>(REMEMBERED_INSERTS)
  /** By part id, on 1.x: advice for a failure of the tool's own, whose stored message no hook can change. */
  readonly advice = new Map<string, string | undefined>()
  /** The files that the latest reply has edited. */
  edited: string[] = []
  /** On 1.x, the agent of the latest step. Its permission rules say which files a message may quote. */
  agent: string | undefined
  /** The latest reply's calls on files that have not ended yet. */
  fileCalls: RunningFileCall[] = []
  /** The files that the model has been shown with line numbers. */
  readonly filesRead = new Set<string>()
  /** On 2.x, false while the history is known to hold no refusal that quotes a file. */
  mayQuoteLines = true
  /** Notices that wait for a moment at which they can be shown. */
  readonly notices: string[] = []
  /** What toolmend has done since the user was last told. */
  readonly tally = new Map<Deed, number>()
  readonly loop = new LoopLimit()
  readonly usage = new SessionUsage()

  constructor(readonly id: string) {}

  count(deed: Deed): void {
    this.tally.set(deed, (this.tally.get(deed) ?? 0) + 1)
  }

  /** The user has spoken. */
  promptStarted(): void {
    this.loop.reset()
    // An undo or a redo may have changed the history.
    this.mayQuoteLines = true
    this.inserts = new Recent(REMEMBERED_INSERTS)
    this.usage.promptStarted()
  }

  /** The model is about to be asked for the agent's next step. */
  stepStarted({ providerID, id }: { providerID: string; id: string }): void {
    this.model = `${providerID}/${id}`
    this.refusals.clear()
    this.notes.clear()
    this.admitted.clear()
    this.edited = []
    this.fileCalls = []
    this.loop.nextReply()
  }

  /** Why the host should interrupt the session. Where the pipeline sees the traffic, it ends the turn itself. */
  takeInterruption(): string | undefined {
    const { isMended } = this
    this.isMended = false
    return isMended ? undefined : this.loop.takeStop()
  }
}
