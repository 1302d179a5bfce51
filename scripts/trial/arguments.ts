import { parseArgs } from "node:util"
import { UserError } from "../cli/command"
import { SIDES, type Conditions, type Side } from "./attempt"
import { readTaskFile, type CheckedTask } from "./task-file"
import { tasks, type Task } from "./tasks"

export interface Plan extends Conditions {
  opencode: string | undefined
  tasks: (Task | CheckedTask)[]
  sides: Side[]
  /** The file that keeps each finished run's score. */
  results: string | undefined
  seeds: number
  /** The directory for the record of each attempt. */
  save: string | undefined
  json: boolean
}

export const help = `Usage: toolmend trial <url> <model> [options]

Gives a model ${tasks.length} small file tasks on real OpenCode, stock and with toolmend, with the same seeds.
With --task-file it gets your tasks instead, also in toolmend's small agent and in a plain chat.
Prints the tasks finished, the files damaged and more. The model gets file tools only, in a throwaway project.

  <url>                An OpenAI-compatible base URL. Put its key, if it needs one, in TOOLMEND_API_KEY.
  <model>              The model's id on that server
  --opencode <path>    The OpenCode to run (default: the one on PATH)
  --seeds <n>          Run each task with the seeds 1 to n (default: 1)
  --tasks <a,b>        Only these of: ${tasks.map(({ name }) => name).join(", ")}
  --task-file <file>   Your own tasks, one on a line: {"name", "prompt", "files": {path: text}, "check": command}
                       The check command runs the model's code with your rights.
  --check-timeout <s>  Seconds for a task's command (default: 60)
  --sides <a,b>        Of ${SIDES.join(", ")} (default: the first two, and all with --task-file)
  --results <file>     Keep each run's score there, and skip the runs that it holds
                       (default with --task-file: that file's name with .results added)
  --turns <n>          Requests to the model in one run (default: 8)
  --timeout <s>        Seconds for one run (default: 600)
  --max-tokens <n>     Tokens in one reply (default: 4096)
  --short              Offer only read, edit and write, and turn on toolmend's short prompt whatever the window
  --save <dir>         Keep each run's requests, raw replies, calls and files there
  --json               Print the result as JSON

Example:
  toolmend trial http://localhost:11434/v1 qwen3:8b --seeds 3`

// A larger number of seconds would overflow a timer.
const MAX_NUMBER = 1_000_000

export function readPlan(args: string[]): Plan {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      opencode: { type: "string" },
      seeds: { type: "string", default: "1" },
      tasks: { type: "string" },
      "task-file": { type: "string" },
      "check-timeout": { type: "string", default: "60" },
      sides: { type: "string" },
      results: { type: "string" },
      turns: { type: "string", default: "8" },
      timeout: { type: "string", default: "600" },
      "max-tokens": { type: "string", default: "4096" },
      short: { type: "boolean", default: false },
      save: { type: "string" },
      json: { type: "boolean", default: false },
    },
  })
  const [address, model] = positionals
  if (!address || !model || positionals.length > 2) {
    throw new UserError("trial takes a URL and a model, as in: toolmend trial http://localhost:11434/v1 qwen3:8b")
  }
  function count(name: "seeds" | "turns" | "timeout" | "check-timeout" | "max-tokens"): number {
    const value = Number(values[name])
    if (Number.isInteger(value) && value >= 1 && value <= MAX_NUMBER) return value
    throw new UserError(`--${name} must be a whole number from 1 to ${MAX_NUMBER}.`)
  }
  const taskFile = values["task-file"]
  const offered: Plan["tasks"] = taskFile === undefined ? tasks : readTaskFile(taskFile)
  const sides = values.sides ?? (taskFile === undefined ? "stock,toolmend" : undefined)
  return {
    url: baseURLOf(address),
    model,
    apiKey: process.env.TOOLMEND_API_KEY,
    opencode: values.opencode,
    tasks: pick("task", values.tasks, offered, ({ name }) => name),
    sides: pick("side", sides, SIDES, (side) => side),
    results: values.results ?? (taskFile && `${taskFile}.results`),
    seeds: count("seeds"),
    maxTurns: count("turns"),
    timeoutMs: count("timeout") * 1000,
    checkTimeoutMs: count("check-timeout") * 1000,
    maxTokens: count("max-tokens"),
    short: values.short,
    save: values.save,
    json: values.json,
  }
}

function baseURLOf(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new UserError("the URL must start with http:// or https://, as in http://localhost:11434/v1.")
  }
  if (url.username || url.password || url.search) {
    throw new UserError("the URL cannot hold a login or a query. Put the key in TOOLMEND_API_KEY.")
  }
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, "")
  return url
}

/** The items that a comma-separated list names, or all of them if there is no list. */
function pick<Item>(
  kind: string,
  list: string | undefined,
  items: readonly Item[],
  nameOf: (item: Item) => string,
): Item[] {
  const picked = list?.split(",").map((name) => {
    const item = items.find((each) => nameOf(each) === name.trim())
    if (item) return item
    throw new UserError(`there is no ${kind} ${JSON.stringify(name)}. The ${kind}s: ${items.map(nameOf).join(", ")}.`)
  })
  return [...new Set(picked ?? items)]
}
