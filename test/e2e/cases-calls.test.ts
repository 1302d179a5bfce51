import { expect } from "bun:test"
import { cases, type Case } from "../support/cases"
import { eachCase } from "../support/scoring/each-case"
import type { Player } from "../support/scoring/player"
import { isPlayable, judgeReply, playReply } from "../support/scoring/replies"

async function check(player: Player, item: Case) {
  const outcome = await playReply(player, item)
  expect(judgeReply(item, outcome), JSON.stringify(outcome, null, 2)).toBe("right")
  if (item.expect.outcome === "text") expect(outcome.history).toEqual([])
  if (item.expect.outcome === "run" && !item.call) expect(outcome.log).toContain(" repaired ")
  if (item.expect.outcome === "refuse" && item.kind === "truncated") expect(outcome.results.join()).toContain("cut off")
  // These words are in the cases' paths, commands and content.
  expect(outcome.log).not.toMatch(/notes\.txt|echo|answer/)
}

const isReported = ({ set }: Case) => set === "reported"

eachCase(cases.filter(isReported), check, { playsOn: isPlayable })
// In `npm test`, the unit tests play these.
eachCase(
  cases.filter((item) => !isReported(item)),
  check,
  { playsOn: isPlayable, isFull: true },
)
