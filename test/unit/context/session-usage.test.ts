import { expect, test } from "bun:test"
import { SessionUsage } from "../../../plugin/features/context/session-usage"

test.each([
  [
    "two in a row",
    [
      [40_000, true],
      [41_000, true],
    ],
    40_000,
  ],
  ["two in one reply", [[40_000, true, true]], 40_000],
  ["a reply with no call between", [[40_000, true], [41_000], [42_000, true]], 40_000],
  [
    "a good call between",
    [
      [40_000, true],
      [41_000, false, true],
    ],
    undefined,
  ],
  [
    "only one past 32,000",
    [
      [32_000, true],
      [33_000, true],
    ],
    undefined,
  ],
] as [string, [number, ...boolean[]][], number | undefined][])("empty calls: %s", (_, replies, depth) => {
  const usage = new SessionUsage()
  const depths = replies.map(([prompt, ...calls]) => {
    for (const empty of calls) usage.onCall(empty)
    return usage.emptyCallDepth(prompt)
  })
  expect(depths.at(-1)).toBe(depth)
})

test.each([
  [
    "good calls",
    [
      [30_000, false],
      [40_000, false],
    ],
    40_000,
  ],
  [
    "an empty call early on",
    [
      [9000, true],
      [40_000, false],
    ],
    40_000,
  ],
  [
    "a deep empty call",
    [
      [35_000, true],
      [40_000, false],
    ],
    0,
  ],
] as const)("the depth to which calls worked in a session with %s is given once", (_, calls, depth) => {
  const usage = new SessionUsage()
  for (const [prompt, empty] of calls) {
    usage.onCall(empty)
    usage.emptyCallDepth(prompt)
  }
  usage.compactionStarted()
  expect([usage.takeDepthOfWorkingCalls(), usage.takeDepthOfWorkingCalls()]).toEqual([depth, 0])
})

test("an estimate builds on the server's last count, until the history shrinks", () => {
  const usage = new SessionUsage()
  usage.measured = { bytes: 40_000, tokens: 15_000 }
  expect([usage.estimate(44_000), usage.estimate(44_000, true), usage.estimate(8000)]).toEqual([16_000, 16_250, 2000])
})

test.each([
  ["the prompt itself stays over the point", { prompt: 61_000, completion: 20 }, 61_020],
  ["long replies fill the room that was freed", { prompt: 40_000, completion: 25_000 }, undefined],
])("compacting after every step is futile only if %s", (_, tokens, compactedSize) => {
  const usage = new SessionUsage()
  for (let round = 0; round < 2; round++) {
    expect(usage.compactedSize).toBeUndefined()
    usage.compactionStarted()
    usage.stepStarted(usage)
    usage.replied(tokens, 60_000)
  }
  expect(usage.compactedSize).toBe(compactedSize)
})
