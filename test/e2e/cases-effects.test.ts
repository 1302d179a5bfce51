import { expect } from "bun:test"
import { effectCases } from "../support/cases"
import { eachCase } from "../support/scoring/each-case"
import { judgeReply, playReply } from "../support/scoring/replies"

eachCase(effectCases, async (player, item) => {
  const outcome = await playReply(player, item)
  expect(judgeReply(item, outcome), JSON.stringify(outcome, null, 2)).toBe("right")
})
