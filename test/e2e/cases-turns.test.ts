import { expect } from "bun:test"
import { turnCases } from "../support/cases"
import { eachCase } from "../support/scoring/each-case"
import { judgeTurn, playTurn } from "../support/scoring/turns"

eachCase(turnCases, async (player, item) => {
  const outcome = await playTurn(player, item)
  expect(judgeTurn(item, outcome), JSON.stringify(outcome, null, 2)).toBe("right")
})
