import { Recent } from "../runtime/recent"
import type { Runtime } from "../runtime/runtime"
import type { Pipeline } from "../pipeline/pipeline"

const MAX_SESSIONS = 1000

/**
 * Finds the hooks that this OpenCode lacks. Both majors take any name for a hook, so a missing one shows only as a gap:
 * a step goes straight from the hook before it to the hook after it, and it has never fired.
 */
export class HookWatch {
  /** Every hook of a step has fired, so there is no gap left to find. */
  isSettled = false
  private readonly needed = new Set<string>()
  private readonly fired = new Set<string>()
  private readonly missing = new Set<string>()
  private readonly latest = new Recent<string, { hook: string; callID?: string }>(MAX_SESSIONS)

  /** `order` is the hooks that every step with a successful call passes, the last being the one for its result. */
  constructor(
    private readonly runtime: Runtime,
    private readonly order: readonly string[],
  ) {}

  /**
   * Records that a hook has fired, for a step of the agent if `sessionID` is given. If it was taken for missing, that
   * is undone.
   */
  saw(hook: string, sessionID?: string, callID?: string): void {
    this.fired.add(hook)
    this.isSettled = this.order.every((each) => this.fired.has(each))
    this.missing.delete(hook)
    const index = this.order.indexOf(hook)
    if (sessionID === undefined || index < 0) return
    const [before, between] = [this.order[index - 2], this.order[index - 1]]
    if (before && between && this.latest.get(sessionID)?.hook === before) this.overdue(between, sessionID)
    this.latest.set(sessionID, { hook, callID })
  }

  /** The result's hook does not fire for a failed call, so it counts as missing only after a call that succeeded. */
  checkResult(sessionID: string, hasSucceeded: (callID: string) => boolean): void {
    const [hook = "", callID] = [this.order.at(-1), this.latest.get(sessionID)?.callID]
    if (callID !== undefined && !this.fired.has(hook) && hasSucceeded(callID)) this.overdue(hook, sessionID)
  }

  /** Call this when a hook should have fired by now. If it never has, it is marked as missing and the user is told. */
  overdue(hook: string, sessionID: string): void {
    if (this.fired.has(hook) || this.missing.has(hook) || !this.needed.has(hook)) return
    this.lacks(hook)
    this.tell(sessionID)
  }

  lacks(hook: string): void {
    if (!this.missing.has(hook)) this.runtime.log("missing-hook", { name: hook })
    this.missing.add(hook)
  }

  /** Names each missing hook to the user, once. */
  tell(sessionID: string): void {
    for (const hook of this.missing) {
      const message = `This OpenCode lacks the hook ${hook}, so the features that need it are off. Try a newer toolmend.`
      this.runtime.notify(message, { sessionID, once: `hook ${hook}` })
    }
  }

  /**
   * Gives a gate for one feature, which collects the hooks that the feature needs and is open while none is missing.
   */
  gate(): Gate {
    const needs = new Set<string>()
    return {
      need: (hook) => void (needs.add(hook), this.needed.add(hook)),
      isOpen: () => this.missing.size === 0 || ![...this.missing].some((hook) => needs.has(hook)),
    }
  }
}

export interface Gate {
  need(hook: string): void
  isOpen(): boolean
}

/**
 * The pipeline for one feature. Adding a stage makes the feature need `requestHooks`, and a closed gate skips the
 * stage.
 */
export function gatedPipeline<Own extends Pipeline>(pipeline: Own, gate: Gate, requestHooks: string[]): Own {
  const use: Pipeline["use"] = (name, stage) => {
    for (const hook of requestHooks) gate.need(hook)
    pipeline.use(name, (next, context) => (gate.isOpen() ? stage(next, context) : next))
  }
  return Object.create(pipeline, { use: { value: use } }) as Own
}
