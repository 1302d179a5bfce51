import { randomInt } from "node:crypto"
import { describe, expect, test } from "bun:test"
import { inOrder, type ChatRequest } from "../../scripts/sandbox/scripted-model"
import { patched, play, stock, withPlugin, type Target } from "../support/builds"
import { onlyInFull } from "../support/each-target"
import { healthySession } from "../support/healthy/session"
import { withTracker } from "../support/tracker"

const FRESH_SESSIONS = Number(process.env.FRESH_SESSIONS ?? 0)
const seeds = FRESH_SESSIONS ? Array.from({ length: FRESH_SESSIONS }, () => randomInt(2 ** 31)) : [1]
const TIMEOUT_MS = 600_000

/** What two runs cannot share: the sandbox's name, and the ids that OpenCode makes up. */
const INCIDENTAL = /toolmend-\w{6}\b|\b(?:ses|tool)_\w{20,}/g

async function outcomeOn(target: Target, seed: number) {
  const turns = healthySession(seed, target, FRESH_SESSIONS ? 4 : 2)
  const next = inOrder(turns)
  const asked: ChatRequest[] = []
  const reply = (request: ChatRequest) => (asked.push(request), next(request))
  const { code, files, log } = await play(target, { ...withTracker(target, reply), timeoutMs: TIMEOUT_MS / 2 })
  // What each request adds: the model's last reply as OpenCode stored it, and its results.
  const added = asked.slice(1).map(({ messages }) => {
    const start = messages.findLastIndex(({ role }) => role === "assistant")
    return JSON.stringify(messages.slice(start < 0 ? -1 : start)).replace(INCIDENTAL, "*")
  })
  return { code, files, added, unplayed: turns.length - asked.length, log }
}

const PAIRS: [Target, Target[]][] = [
  [stock.old, [withPlugin.old]],
  [stock.v1, [withPlugin.v1, onlyInFull(patched.alone)]],
  [stock.v2, [withPlugin.v2, patched.v2].map(onlyInFull)],
]

for (const [control, targets] of PAIRS) {
  describe.each(seeds)(`a healthy session goes as on ${control.name}, seed %d`, (seed) => {
    let onStock: ReturnType<typeof outcomeOn> | undefined
    test.each(targets)(
      "$name",
      async (target) => {
        const { log: _none, ...expected } = await (onStock ??= outcomeOn(control, seed))
        expect([expected.code, expected.unplayed]).toEqual([0, 0])
        const { log, ...outcome } = await outcomeOn(target, seed)
        expect(log).toContain(" active ")
        expect(
          log
            .split("\n")
            .filter(
              (line) => !/^\S+ (?:loaded|active|small-agent|window|limit|usage|prompt short=false)\b|^$/.test(line),
            ),
        ).toEqual([])
        expect(outcome).toEqual(expected)
      },
      TIMEOUT_MS,
    )
  })
}
