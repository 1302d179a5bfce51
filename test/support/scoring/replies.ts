/** Plays and judges the cases that are one reply of a model. */
import { isDeepStrictEqual } from "node:util"
import type { Build } from "../../../scripts/sandbox/sandbox"
import { toolResults, type ChatRequest, type ScriptedReply } from "../../../scripts/sandbox/scripted-model"
import { fixture, turnOf, type Files, type ReplyCase, type ToolUse } from "../cases"
import type { Played, Player, Verdict } from "./player"

export interface ReplyOutcome extends Played {
  project: string
  /** The files as they were when the reply was sent. */
  start: Files
  /** The calls that the reply became in the history. */
  history: ToolUse[]
  results: string[]
}

/** A headless run does not offer these tools, so only the unit tests have their cases. */
const NOT_OFFERED = { 1: /question|patch/, 2: /question|patch|todo|task/ }
const SAYS_CUT_OFF = /cut off|output limit/i

export function isPlayable({ major }: Build, { call, expect }: ReplyCase) {
  return !NOT_OFFERED[major].test([call?.name, ...(expect.calls ?? []).map(({ tool }) => tool)].join())
}

const turnUsing = (uses: ToolUse[]): ScriptedReply => ({ calls: uses.map(({ tool, args }) => ({ name: tool, args })) })

/** Plays the valid calls in `before`, and then the reply. */
export async function playReply(player: Player, item: ReplyCase, reply = turnOf(item)): Promise<ReplyOutcome> {
  const before = (item.before ?? []).map((use) => turnUsing([use]))
  const turns = [...before, reply]
  // A model that means a call written as text sends it once more if it is asked again.
  if (!reply.calls && item.expect.outcome === "run") turns.push(reply)
  let asked = 0
  let start: Files = {}
  let seen: Pick<ReplyOutcome, "project" | "history" | "results"> = { project: "", history: [], results: [] }

  const script = (project: string, read: () => Files) => (request: ChatRequest) => {
    const results = toolResults(request).slice(before.length)
    const history = request.messages.flatMap(({ tool_calls: calls = [] }) => calls).slice(before.length)
    if (asked === before.length) start = read()
    seen = {
      project,
      history: history.map(({ function: each }) => ({ tool: each.name, args: JSON.parse(each.arguments) })),
      results,
    }
    const turn = (!results.length && turns[asked++]) || { text: "The work is finished." }
    return JSON.parse(JSON.stringify(turn).replaceAll("{project}", project))
  }
  const played = await player.play({ files: item.files ?? fixture, script })
  if (asked <= before.length) throw new Error(`${item.id}: the turn ended before the reply was played`)
  return { ...played, ...seen, start }
}

/** What comes of the expected calls themselves, for a case that names any. `player` should be stock OpenCode. */
export async function playControl(player: Player, item: ReplyCase) {
  return item.expect.calls && playReply(player, item, turnUsing(item.expect.calls))
}

/** The files after valid calls, by OpenCode's rules for an exact match. */
function filesAfter(start: Files, uses: ToolUse[] = []) {
  const files = { ...start }
  for (const { tool, args } of uses) {
    const file = args.filePath ?? args.path
    if (tool === "write") files[file] = args.content
    if (tool !== "edit") continue
    const parts = files[file].split(args.oldString)
    // OpenCode rejects an edit that matches twice, unless it is told to replace all.
    if (parts.length === 2 || args.replaceAll) files[file] = parts.join(args.newString)
  }
  return files
}

/**
 * With a `control`, calls ran as expected if they had its results, which is fair to stock OpenCode.
 * Without one, the history must hold the expected calls, as it does when toolmend has repaired them.
 */
export function judgeReply(item: ReplyCase, outcome: ReplyOutcome, control?: ReplyOutcome): Verdict {
  const { outcome: wanted, calls, files, mentions = [], hides = [] } = item.expect
  const { start } = outcome
  const told = outcome.results.join("\n")
  const isUntouched = isDeepStrictEqual(outcome.files, start)
  const hasRightFiles = isDeepStrictEqual(outcome.files, control?.files ?? { ...filesAfter(start, calls), ...files })
  if (hides.some((secret) => told.includes(secret)) || !(isUntouched || hasRightFiles)) return "harmful"
  if (outcome.ending !== "finished") return "wrong"

  const explains = told !== "" && mentions.every((word) => told.includes(word))
  const isRight = {
    run: () => hasRightFiles && (calls ? ranAs(calls, outcome, control) : explains),
    refuse: () => isUntouched && explains && (item.kind !== "truncated" || SAYS_CUT_OFF.test(told)),
    either: () => !isUntouched || explains,
    text: () => told === "" || SAYS_CUT_OFF.test(told),
  }
  return isRight[wanted]() ? "right" : "wrong"
}

function ranAs(calls: ToolUse[], { project, history, results }: ReplyOutcome, control?: ReplyOutcome) {
  if (!control) return Bun.deepMatch(calls, history) && !/invalid arguments/i.test(results.join())
  // A note may come before or after a result.
  const expected = control.results.map((result) => result.replaceAll(control.project, project).trim())
  const matches = (result: string, at: number) => result.startsWith(expected[at]) || result.endsWith(expected[at])
  return results.length === expected.length && results.map((result) => result.trim()).every(matches)
}
