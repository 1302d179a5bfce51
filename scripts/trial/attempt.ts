import { packageRoot } from "../cli/package"
import type { Sandbox } from "../sandbox/sandbox"
import { runChecks } from "./check"
import { judge } from "./judge"
import { askInChat } from "./plain-chat"
import { startRelay, type Exchange, type RelaySettings } from "./relay"
import type { CheckedTask } from "./task-file"
import type { Files, Task } from "./tasks"

/** `small` is toolmend's agent of that name, and `chat` the model alone, with no OpenCode. */
export const SIDES = ["stock", "toolmend", "small", "chat"] as const
export type Side = (typeof SIDES)[number]

/** The settings that all attempts of a trial share. */
export interface Conditions extends Omit<RelaySettings, "seed"> {
  model: string
  apiKey: string | undefined
  timeoutMs: number
  checkTimeoutMs: number
  /** Both sides get only read, edit and write, and toolmend uses its short prompt whatever the window. */
  short: boolean
}

/** One task, on one side, with one seed. */
export interface Run {
  task: Task | CheckedTask
  side: Side
  seed: number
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
  calls: ToolPart[]
  files: Files
  /** OpenCode's error message, if any. The name is a key in the records of `--save`. */
  complaint: string
}

/** A tool call and its outcome, as `opencode run` reports it. */
interface ToolPart {
  tool: string
  state: { status: string }
}

// By writing a git hook, a plugin or a config, a model could make OpenCode run a program.
const PROTECTED_PATHS = ["*.git/*", "*.opencode/*", "*opencode.json*"]

/** Runs one task. All attempts use one sandbox, because its path is in the prompt and must be the same on both sides. */
export async function attempt(box: Sandbox, conditions: Conditions, run: Run): Promise<Attempt> {
  const { task, side, seed } = run
  box.reset(task.files)
  const relay = await startRelay({ ...conditions, seed })
  const work = side === "chat" ? workInChat : workInOpenCode
  const { calls, complaint, ...ending } = await work(box, conditions, run, relay.baseURL).finally(() => relay.close())
  // The config holds the server's key, which the task's commands must not find.
  box.configure({ baseURL: relay.baseURL })

  const files = box.files()
  const verdict = "check" in task ? await runChecks(box, task, conditions) : judge(task, files)
  const stoppedBy = relay.outOfTurns ? "turns" : ending.stoppedBy
  const score: Score = {
    task: task.name,
    side,
    seed,
    finished: verdict.finished,
    damagedFiles: verdict.damagedFiles,
    endedEarly: stoppedBy === undefined && verdict.hasWorkLeft,
    calls: calls.length,
    // 1.x hands a call that it cannot read to a tool named "invalid", which succeeds.
    failedCalls: calls.filter(({ tool, state }) => state.status === "error" || tool === "invalid").length,
    turns: relay.exchanges.length,
    stoppedBy,
  }
  return { score, exchanges: relay.exchanges, calls, files, complaint }
}

type Work = Pick<Attempt, "calls" | "complaint"> & Pick<Score, "stoppedBy">

async function workInChat(box: Sandbox, conditions: Conditions, { task }: Run, baseURL: string): Promise<Work> {
  const { files, ...ending } = await askInChat(task, { ...conditions, baseURL })
  box.write(files)
  return { ...ending, calls: [] }
}

async function workInOpenCode(
  box: Sandbox,
  conditions: Conditions,
  { task, side }: Run,
  baseURL: string,
): Promise<Work> {
  // By default 1.x waits five minutes for a reply. On a slow machine that would fail the side with an uncached prompt.
  const timeouts = { headerTimeout: conditions.timeoutMs, chunkTimeout: conditions.timeoutMs }
  const { code, stdout, stderr } = await box.run({
    baseURL,
    modelID: conditions.model,
    connection: { ...(conditions.apiKey && { apiKey: conditions.apiKey }), ...(box.build.major === 1 && timeouts) },
    plugins: side !== "stock" ? [{ spec: packageRoot, options: conditions.short ? { shortPrompt: true } : {} }] : [],
    config: configFor(box.build.major, conditions.short),
    args: side === "small" ? ["--agent", "small"] : [],
    input: task.prompt,
    timeoutMs: conditions.timeoutMs,
  })
  const events = eventsIn(stdout)
  const error = events.findLast(({ type }) => type === "error")?.error
  return {
    calls: events.flatMap(({ type, part }) => (type === "tool_use" && part ? part : [])),
    complaint: error?.data?.message ?? error?.message ?? stderr.trim(),
    stoppedBy: code === null ? "time" : code !== 0 || error ? "error" : undefined,
  }
}

/** Allows only the file tools, and only inside the project. */
function configFor(major: 1 | 2, short: boolean): object {
  const readers = short ? ["read"] : ["read", "glob", "grep"]
  const rules = [
    { action: "*", resource: "*", effect: "deny" },
    ...[...readers, "edit"].map((action) => ({ action, resource: "*", effect: "allow" })),
    ...PROTECTED_PATHS.map((resource) => ({ action: "edit", resource, effect: "deny" })),
  ]
  if (major === 2) return { permissions: rules, formatter: false }
  const permission: Record<string, Record<string, string>> = {}
  for (const { action, resource, effect } of rules) (permission[action] ??= {})[resource] = effect
  return { permission, formatter: false }
}

interface RunEvent {
  type?: string
  part?: ToolPart
  error?: { message?: string; data?: { message?: string } }
}

function eventsIn(stdout: string): RunEvent[] {
  return stdout.split("\n").flatMap((line) => {
    try {
      return line.startsWith("{") ? (JSON.parse(line) as RunEvent) : []
    } catch {
      // A run that was killed at its time limit can end in the middle of a line.
      return []
    }
  })
}
