import { expect, test } from "bun:test"
import type { Sandbox } from "../../scripts/sandbox/sandbox"
import { textOf, type ChatRequest } from "../../scripts/sandbox/scripted-model"
import { allTargets, playIn, sharedSandboxFor, withPlugin, type Target } from "../support/builds"
import { cases, fixture, turnOf, type Case } from "../support/cases"
import { call, inDialect } from "../support/dialect"
import { eachTarget } from "../support/each-target"

/** A headless run does not offer these, so only the unit tests have their cases. */
const NOT_OFFERED = { 1: /question|patch/, 2: /question|patch|todo|task/ }
/** Each case that stays text ends its run, so a few stand for the rest. */
const TEXT_CASES = ["text-fenced-example", "text-call-cut-off", "text-bare-json-write"]
const CASES_IN_A_RUN = 60

interface Outcome {
  history: { tool: string; args: unknown }[]
  told: string[]
  files: Record<string, string>
}

function playable(target: Target) {
  const toolsOf = ({ call, expect }: Case) => [
    call?.name,
    ...("calls" in expect ? expect.calls.map(({ tool }) => tool) : []),
  ]
  return cases
    .filter((item) => !NOT_OFFERED[target.major].test(toolsOf(item).join()))
    .filter((item) => item.expect.outcome !== "text" || TEXT_CASES.includes(item.id))
    .map((item) => inDialect(target, item))
}

function lastExchange({ messages }: ChatRequest) {
  const from = messages.findLastIndex(({ role }) => role === "assistant")
  // A reply that is asked again stands there with no call.
  const history = (messages[from].tool_calls ?? []).map(({ function: each }) => ({
    tool: each.name,
    args: JSON.parse(each.arguments),
  }))
  return { history, told: messages.slice(from + 1).map(textOf) }
}

/** Plays the cases on a fresh fixture each, with a good call between them so that the loop guard stays out of it. */
async function playAll(box: Sandbox, target: Target, items: Case[]) {
  const outcomes: Outcome[] = []
  while (outcomes.length < items.length) {
    const first = outcomes.length
    let isPending = false
    const reply = (request: ChatRequest) => {
      isPending = !isPending
      if (!isPending) {
        outcomes.push({ ...lastExchange(request), files: box.files() })
        return call("glob", { pattern: `*.${outcomes.length}` })
      }
      isPending = outcomes.length < Math.min(items.length, first + CASES_IN_A_RUN)
      if (!isPending) return { text: "done" }
      box.reset(fixture)
      return turnOf(items[outcomes.length])
    }
    const { stderr } = await playIn(box, target, { reply, chunk: 7, timeoutMs: 300_000 })
    if (isPending) outcomes.push({ history: [], told: [], files: box.files() })
    if (outcomes.length === first) throw new Error(`OpenCode asked the model nothing: ${stderr}`)
  }
  return outcomes
}

function filesAfter(calls: { tool: string; args: any }[]) {
  const files: Record<string, string> = { ...fixture }
  for (const { tool, args } of calls) {
    const file = args.filePath ?? args.path
    if (tool === "write") files[file] = args.content
    if (tool !== "edit") continue
    const parts = files[file].split(args.oldString)
    // OpenCode rejects an edit that matches twice, unless it is told to replace all.
    if (parts.length === 2 || args.replaceAll) files[file] = parts.join(args.newString)
  }
  return files
}

const targets = [...allTargets, withPlugin.old]
const played = new Map<Target, Promise<{ outcomes: Outcome[]; log: string }>>()

function playOnce(target: Target) {
  if (!played.has(target)) {
    const box = sharedSandboxFor(target)
    const result = playAll(box, target, playable(target)).then((outcomes) => ({ outcomes, log: box.log() }))
    played.set(
      target,
      result.finally(() => box.remove()),
    )
  }
  return played.get(target)!
}

// This comes first, so that the targets play side by side.
eachTarget(targets, (target) => {
  test("our own code never fails, and the log holds no values", async () => {
    const { log } = await playOnce(target)
    expect(log).toContain(" repaired ")
    expect(log).not.toMatch(/ error |notes\.txt|echo|answer/)
  }, 900_000)
})

eachTarget(targets, (target) => {
  const rows = playable(target).map((item, index) => [item.id, item, index] as const)
  test.serial.each(rows)("%s", async (_, { expect: wanted, kind }, index) => {
    const { history, told, files } = (await playOnce(target)).outcomes[index]
    expect(files).toEqual(filesAfter(wanted.outcome === "run" ? wanted.calls : []))
    if (wanted.outcome === "text") expect(history).toEqual([])
    if (wanted.outcome === "run") {
      expect(history).toMatchObject(wanted.calls)
      expect(told.join()).not.toMatch(/invalid arguments/i)
    }
    if (wanted.outcome === "refuse") {
      for (const word of [...wanted.mentions, ...(kind === "truncated" ? ["cut off"] : [])])
        expect(told.join()).toContain(word)
    }
  })
})
