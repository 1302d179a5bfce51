import fs from "node:fs"
import { setTimeout } from "node:timers/promises"

const SLICE_MS = 200

export interface Job {
  /** A text in the environment of each of its processes, and of no other. */
  mark: string
  run(): Promise<unknown>
}

/**
 * The milliseconds that each job takes with the machine to itself. A shared machine's speed drifts by a quarter within
 * seconds, so the jobs take turns, and the processes of the others are frozen. Needs Linux.
 */
export async function inTimeSlices(jobs: Job[]) {
  const states = jobs.map((job) => ({ job, ms: 0, isDone: false, frozen: [] as number[], ended: undefined as unknown }))
  try {
    while (states.some(({ isDone }) => !isDone)) {
      for (const state of states.filter(({ isDone }) => !isDone)) {
        const start = performance.now()
        signal(state.frozen, "SIGCONT")
        state.ended ??= state.job.run().finally(() => (state.isDone = true))
        await Promise.race([state.ended, setTimeout(SLICE_MS)])
        signal(state.frozen, "SIGSTOP")
        state.ms += performance.now() - start
        state.frozen = processesWith(state.job.mark)
        signal(state.frozen, "SIGSTOP")
      }
    }
  } finally {
    for (const { frozen } of states) signal(frozen, "SIGCONT")
  }
  return states.map(({ ms }) => ms)
}

function processesWith(mark: string) {
  const pids = fs.readdirSync("/proc").map(Number).filter(Boolean)
  return pids.filter((pid) => ifAlive(() => fs.readFileSync(`/proc/${pid}/environ`, "latin1").includes(mark)))
}

function signal(pids: number[], name: NodeJS.Signals) {
  for (const pid of pids) ifAlive(() => process.kill(pid, name))
}

function ifAlive(act: () => boolean) {
  try {
    return act()
  } catch {
    return false
  }
}
