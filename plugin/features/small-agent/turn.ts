import { randomInt } from "node:crypto"
import { changesFile, READ_ONLY_TOOLS } from "../../pipeline/built-in-tools"
import { commandOf } from "../../pipeline/call-identity"
import { isReadOnlyCommand } from "../../pipeline/read-only-commands"
import type { Slot } from "../../pipeline/session"
import { viewOf, type FileView, type Limits } from "./file-view"
import type { PastCall, Step } from "./history"
import { nameIn, type NamedFile } from "./named-files"
import type { Omission } from "./omissions"

/** Where the agent works, and what the host's file tools call their path. */
export interface Workplace {
  directory: string
  pathKey: "filePath" | "path"
}

/** Mistral's templates take only ids of nine letters and digits. */
export function newOwnCallId(): string {
  return `small${randomInt(36 ** 3, 36 ** 4).toString(36)}`
}

/** Whether the agent made this call, in place of the model. */
export function isOwnCall({ id }: PastCall): boolean {
  return /^small[\da-z]{4}$/.test(id)
}

/** Whether a language server found errors after this call. */
export function reportsErrors({ result }: PastCall): boolean {
  return result.includes("<diagnostics ")
}

/** What is known of the work on one prompt. */
export class Turn {
  /** The ids of the calls that ran without an error. */
  readonly succeeded = new Set<string>()
  /** By file name: the latest view, and what the model was told that its block would remove. */
  readonly views = new Map<string, FileView>()
  readonly warnedOf = new Map<string, Omission[]>()
  readonly changed = new Set<string>()
  /** The files that were read, or refused, after the model had given a block for them. */
  readonly readLate = new Set<string>()
  /** By call id: the block that a call was made from. */
  readonly blocks = new Map<string, string>()
  /** Until the model needs them, it gets no tools: offered one, it puts its code in JSON, and gets it wrong. */
  offersTools = false
  /** How the first request told the model to reply. */
  firstInstruction: string | undefined
  /** A command or another tool has run, and may have done the work. */
  mayHaveActed = false
  /** The latest step's saved files that now have errors. */
  withErrors: string[] = []
  /** The agent's own edits and writes that failed, with OpenCode's reason. */
  failures: PastCall[] = []

  constructor(
    readonly workplace: Workplace,
    readonly prompt: string,
    readonly named: NamedFile[],
  ) {}

  /** The files that the prompt names, and those that have been read since. */
  get names(): string[] {
    return [...new Set([...this.named.map(({ name }) => name), ...this.views.keys()])]
  }

  nameOf({ args }: PastCall): string | undefined {
    const given = args[this.workplace.pathKey]
    return typeof given === "string" ? nameIn(this.workplace.directory, given) : undefined
  }

  /** What a call shows of a file, if it is a `read` that worked and began at the top. */
  viewFrom(call: PastCall, limits: Limits): FileView | undefined {
    const name = this.nameOf(call)
    const isFromTop = call.name === "read" && Number(call.args.offset ?? 1) <= 1
    return name && isFromTop && this.succeeded.has(call.id) ? viewOf(name, call.result, this.prompt, limits) : undefined
  }

  /** Takes in what the turn's calls have shown and done. */
  follow(steps: Step[], limits: Limits): void {
    this.failures = []
    for (const call of steps.flatMap(({ calls }) => calls)) {
      const [name, view] = [this.nameOf(call), this.viewFrom(call, limits)]
      this.offersTools ||= !isOwnCall(call)
      if (!this.succeeded.has(call.id)) {
        if (isOwnCall(call) && changesFile(call.name)) this.failures.push(call)
      } else if (name && view) {
        this.views.set(name, view)
        // The agent reads a file that it has saved only to have its errors put right.
        if (isOwnCall(call)) this.changed.delete(name)
      } else if (!READ_ONLY_TOOLS.has(call.name)) {
        const command = commandOf(call.name, call.args)
        this.mayHaveActed ||= command === undefined || !isReadOnlyCommand(command)
        if (name && changesFile(call.name)) this.changed.add(name)
      }
    }
    const saved = steps.at(-1)?.calls.filter((call) => isOwnCall(call) && changesFile(call.name)) ?? []
    this.withErrors = saved.flatMap((call) => (reportsErrors(call) && this.nameOf(call)) || [])
  }
}

/** What the small agent remembers of a session. */
export class SmallAgentState implements Slot {
  /** The latest step is the small agent's, and not that of a user's own agent with the same name. */
  isChosen = false
  /** Set while one of the agent's requests is on its way, for the stage that reads the reply. */
  isAsking = false
  turn: Turn | undefined
  hasNewPrompt = false
  wasCompacted = false

  callSucceeded(id: string): void {
    if (this.isChosen) this.turn?.succeeded.add(id)
  }

  onPrompt(): void {
    this.hasNewPrompt = true
  }
}
