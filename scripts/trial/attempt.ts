import { packageRoot } from "../cli/package"
import type { Sandbox } from "../sandbox/sandbox"
import { damagedFiles, hasWorkLeft, isFinished } from "./judge"
import { startRelay, type Exchange, type RelaySettings } from "./relay"
import type { Files, Task } from "./tasks"

export const SIDES = ["stock", "toolmend"] as const
export type Side = (typeof SIDES)[number]

/** What is the same for every attempt of a trial. */
export interface Conditions extends Omit<RelaySettings, "seed"> {
  model: string
  apiKey: string | undefined
  timeoutMs: number
  /** A short agent prompt and three tools, in place of OpenCode's own prompt and all its file tools. */
  short: boolean
}

/** How one side did on one task with one seed. */
export interface Score {
  task: string
  side: Side
  seed: number
  finished: boolean
  damagedFiles: number
  /** The turn ended by itself with work left, so that a user would have typed "continue". */
  endedEarly: boolean
  calls: number
  failedCalls: number
  turns: number
  /** What ended the run, if the model did not. */
  stoppedBy?: "turns" | "time" | "error"
}

export interface Attempt {
  score: Score
  exchanges: Exchange[]
  calls: Call[]
  files: Files
  /** What OpenCode said went wrong. */
  complaint: string
}

interface Call {
  tool: string
  state: { status: string }
}

const SHORT_PROMPT =
  "You change files by calling tools. Use each file name just as the user gives it. When the task is done, say so and stop."

// Through these, a model with nothing but file tools could have OpenCode run a program.
const OFF_LIMITS = ["*.git/*", "*.opencode/*", "*opencode.json*"]

/** Runs one task. Attempts share a sandbox because its path is in the prompt, which must not differ between the sides. */
export async function attempt(
  box: Sandbox,
  conditions: Conditions,
  task: Task,
  side: Side,
  seed: number,
): Promise<Attempt> {
  box.reset(task.files)
  // OpenCode puts quotes and escapes on any argument that holds a space.
  const words = task.prompt.split(" ")
  // 1.x would give up on a slow machine after five minutes, which punishes the side whose prompt is not yet cached.
  const patience = { headerTimeout: conditions.timeoutMs, chunkTimeout: conditions.timeoutMs }
  const relay = await startRelay({ ...conditions, seed })
  try {
    const { code, stdout, stderr } = await box.run({
      baseURL: relay.baseURL,
      modelID: conditions.model,
      connection: { ...(conditions.apiKey && { apiKey: conditions.apiKey }), ...(box.build.major === 1 && patience) },
      plugins: side === "toolmend" ? [{ spec: packageRoot }] : [],
      config: configFor(box.build.major, conditions.short),
      args: words.slice(0, -1),
      prompt: words.at(-1),
      timeoutMs: conditions.timeoutMs,
    })
    const events = eventsIn(stdout)
    const calls = events.flatMap(({ type, part }) => (type === "tool_use" && part ? part : []))
    const error = events.findLast(({ type }) => type === "error")?.error
    const files = box.files()
    const stoppedBy = relay.outOfTurns ? "turns" : code === null ? "time" : code !== 0 || error ? "error" : undefined
    const score: Score = {
      task: task.name,
      side,
      seed,
      finished: isFinished(task, files),
      damagedFiles: damagedFiles(task, files).length,
      endedEarly: stoppedBy === undefined && hasWorkLeft(task, files),
      calls: calls.length,
      // 1.x hands a call that it cannot read to a tool named "invalid", which succeeds.
      failedCalls: calls.filter(({ tool, state }) => state.status === "error" || tool === "invalid").length,
      turns: relay.exchanges.length,
      stoppedBy,
    }
    const complaint = error?.data?.message ?? error?.message ?? stderr.trim()
    return { score, exchanges: relay.exchanges, calls, files, complaint }
  } finally {
    relay.close()
  }
}

/** Everything is denied but the file tools, and those inside the project. */
function configFor(major: 1 | 2, short: boolean): object {
  const readers = short ? ["read"] : ["read", "glob", "grep"]
  const rules = [
    { action: "*", resource: "*", effect: "deny" },
    ...[...readers, "edit"].map((action) => ({ action, resource: "*", effect: "allow" })),
    ...OFF_LIMITS.map((resource) => ({ action: "edit", resource, effect: "deny" })),
  ]
  if (major === 2)
    return { permissions: rules, formatter: false, agents: short ? { build: { system: SHORT_PROMPT } } : {} }
  const permission: Record<string, Record<string, string>> = {}
  for (const { action, resource, effect } of rules) (permission[action] ??= {})[resource] = effect
  return { permission, formatter: false, agent: short ? { build: { prompt: SHORT_PROMPT } } : {} }
}

interface Event {
  type?: string
  part?: Call
  error?: { message?: string; data?: { message?: string } }
}

function eventsIn(stdout: string): Event[] {
  return stdout.split("\n").flatMap((line) => {
    try {
      return line.startsWith("{") ? (JSON.parse(line) as Event) : []
    } catch {
      // A run that is out of time can end in the middle of a line.
      return []
    }
  })
}
