import fs from "node:fs"
import path from "node:path"
import { readOverflow } from "../../plugin/servers/overflow-errors"
import { UserError, type Command } from "../cli/command"
import { findOpenCode } from "../install/find-opencode"
import { Sandbox } from "../sandbox/sandbox"
import { help, readPlan, type Plan } from "./arguments"
import { attempt, SIDES, type Attempt, type Score } from "./attempt"
import { gainOf, progressLine, summary, totalsOf } from "./report"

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
    const scores = await runAll(new Sandbox(opencode), plan, print)
    const totals = Object.fromEntries(SIDES.map((side) => [side, totalsOf(scores, side)]))
    const result = {
      version: FORMAT_VERSION,
      opencode: opencode.version,
      model: plan.model,
      totals,
      gain: gainOf(scores),
      runs: scores,
    }
    console.log(plan.json ? JSON.stringify(result, null, 2) : `\n${summary(scores)}`)
    return 0
  },
}

async function runAll(box: Sandbox, plan: Plan, print: (line: string) => void): Promise<Score[]> {
  const scores: Score[] = []
  // OpenCode has its own process group and does not get our signals. We must stop it and remove the sandbox ourselves.
  const interruption = new AbortController()
  const interrupt = () => interruption.abort()
  for (const name of STOP_SIGNALS) process.on(name, interrupt)
  try {
    for (let seed = 1; seed <= plan.seeds; seed++) {
      for (const task of plan.tasks) {
        // The sides run in pairs, so that the output of an interrupted trial can still be compared.
        // The side that ran last goes first, because the server still has its prompt cached.
        for (const side of scores.at(-1)?.side === "toolmend" ? SIDES.toReversed() : SIDES) {
          const logged = box.log().length
          const outcome = await attempt(box, { ...plan, signal: interruption.signal }, task, side, seed)
          if (interruption.signal.aborted) throw new UserError("the trial was interrupted.")
          if (plan.save) {
            const record = JSON.stringify({ version: FORMAT_VERSION, ...outcome }, null, 2)
            fs.writeFileSync(path.join(plan.save, `${task.name}-${side}-${seed}.json`), record)
          }
          checkSetUp(outcome, box.log().slice(logged), plan)
          print(progressLine(outcome.score))
          scores.push(outcome.score)
        }
      }
    }
    return scores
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
  if (first.unreachable)
    throw new UserError(`cannot reach ${plan.url.href} (${first.unreachable}). Is the server running?`)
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
  if (score.side === "toolmend" && !loaded)
    throw new UserError("this OpenCode did not load toolmend. Try toolmend doctor.")
}
