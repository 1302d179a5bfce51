import fs from "node:fs"
import path from "node:path"
import { readOverflow } from "../../plugin/servers/overflow-errors"
import { UserError, type Command } from "../cli/command"
import { manifest } from "../cli/package"
import { findOpenCode } from "../install/find-opencode"
import { Sandbox } from "../sandbox/sandbox"
import { help, readPlan, type Plan } from "./arguments"
import { attempt, type Attempt, type Run, type Score } from "./attempt"
import { figuresOf, progressLine, summary } from "./report"
import { ResultsFile } from "./results-file"

const FORMAT_VERSION = 1
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"]

export const trial: Command = {
  help,
  async run(args) {
    const plan = readPlan(args)
    const opencode = findOpenCode(plan.opencode)
    if (!opencode?.version) {
      const problem = plan.opencode ? `${plan.opencode} does not run as OpenCode` : "there is no OpenCode on PATH"
      throw new UserError(`${problem}. Name its executable with --opencode.`)
    }
    if (plan.save) fs.mkdirSync(plan.save, { recursive: true })

    const print = plan.json ? console.error : console.log
    print(`OpenCode ${opencode.version}, ${plan.model} at ${plan.url.href}\n`)
    const runs = runsOf(plan)
    const results = plan.results === undefined ? undefined : new ResultsFile(plan.results)
    const conditions = (run: Run) => conditionsOf(run, plan, opencode.version)
    const kept = runs.map((run) => results?.get(conditions(run)))
    const left = runs.filter((_, index) => !kept[index])
    if (left.length < runs.length) {
      print(
        `${runs.length - left.length} of ${runs.length} runs are taken from ${plan.results}. Delete it to start over.\n`,
      )
    }

    const started = Date.now()
    const made = new Map<Run, Score>()
    await runAll(new Sandbox(opencode), plan, left, (run, score) => {
      results?.add(conditions(run), score)
      made.set(run, score)
      const waiting = left.length - made.size
      const msLeft = ((Date.now() - started) / made.size) * waiting
      print(progressLine(score, { done: runs.length - waiting, total: runs.length, msLeft }))
    })
    const scores = runs.flatMap((run, index) => kept[index] ?? made.get(run) ?? [])
    const result = {
      version: FORMAT_VERSION,
      opencode: opencode.version,
      model: plan.model,
      ...figuresOf(scores),
      runs: scores,
    }
    console.log(plan.json ? JSON.stringify(result, null, 2) : `\n${summary(scores)}`)
    return 0
  },
}

/**
 * The runs go task by task, so that the output of an interrupted trial can still be compared.
 * The side that ran last goes first, because the server still has its prompt cached.
 */
function runsOf({ seeds, tasks, sides }: Plan): Run[] {
  const rounds = Array.from({ length: seeds }, (_, index) => tasks.map((task) => ({ task, seed: index + 1 }))).flat()
  return rounds.flatMap((round, index) => (index % 2 ? sides.toReversed() : sides).map((side) => ({ ...round, side })))
}

/** A kept score stands in for a run only if all of this is the same. */
function conditionsOf(run: Run, plan: Plan, opencode: string | undefined): object {
  const { url, model, maxTurns, maxTokens, timeoutMs, checkTimeoutMs, short } = plan
  const harness = run.side === "chat" ? undefined : { opencode, toolmend: manifest.version, maxTurns, short }
  return { run, url, model, maxTokens, timeoutMs, checkTimeoutMs, harness }
}

async function runAll(box: Sandbox, plan: Plan, runs: Run[], report: (run: Run, score: Score) => void): Promise<void> {
  // OpenCode has its own process group and does not get our signals. We must stop it and remove the sandbox ourselves.
  const interruption = new AbortController()
  const interrupt = () => interruption.abort()
  for (const name of STOP_SIGNALS) process.on(name, interrupt)
  try {
    for (const run of runs) {
      const logged = box.log().length
      const outcome = await attempt(box, { ...plan, signal: interruption.signal }, run)
      if (interruption.signal.aborted) {
        throw new UserError(`the trial was interrupted.${plan.results ? " Run the same command to go on." : ""}`)
      }
      if (plan.save) {
        const record = JSON.stringify({ version: FORMAT_VERSION, ...outcome }, null, 2)
        const name = `${encodeURIComponent(run.task.name)}-${run.side}-${run.seed}.json`
        fs.writeFileSync(path.join(plan.save, name), record)
      }
      checkSetUp(outcome, box.log().slice(logged), plan)
      report(run, outcome.score)
    }
  } finally {
    box.remove()
    for (const name of STOP_SIGNALS) process.off(name, interrupt)
  }
}

/** Stops the trial if the server or the plugin is set up wrongly, which would otherwise count as the model's failure. */
function checkSetUp({ score, exchanges, complaint }: Attempt, log: string, plan: Plan): void {
  const cause = complaint.split("\n")[0]?.slice(0, 300)
  const [first] = exchanges
  if (!first) throw new UserError(`OpenCode sent no request to the model${cause ? `: ${cause}` : " in time."}`)
  const unreachable = exchanges.find((each) => each.unreachable)?.unreachable
  if (unreachable) throw new UserError(`cannot reach ${plan.url.href} (${unreachable}). Is the server running?`)
  // Two errors are results of the trial: a 500 for a call that the server cannot parse, and a prompt that is too long.
  if (first.status !== undefined && first.status >= 300 && first.status < 500 && !readOverflow(first.reply)) {
    throw new UserError(`the server answered ${first.status}. Check the URL, the model and the key. It said: ${cause}`)
  }
  const loaded = / loaded$/m.test(log)
  if (score.side === "stock" && loaded) {
    throw new UserError(
      "this OpenCode has toolmend's patches, so it cannot be the stock side. Name a released build with --opencode.",
    )
  }
  if ((score.side === "toolmend" || score.side === "small") && !loaded)
    throw new UserError("this OpenCode did not load toolmend. Try toolmend doctor.")
}
