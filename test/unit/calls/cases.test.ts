import { describe, expect, test } from "bun:test"
import { repairCall } from "../../../plugin/features/calls/repair-call"
import { cases, turnOf } from "../../support/cases"
import { repairTurn } from "../../support/repair"
import { builtInTools } from "../../support/tools"
import { ask } from "../retry/ask"

describe.each(cases.map((item) => [item.id, item] as const))("%s", (_, item) => {
  test.each([Infinity, 1])("in pieces of %d", async (chunk) => {
    const wanted = item.expect
    if (!item.call && wanted.outcome === "run") {
      // A model that means a call written as text sends it again when it is asked.
      const { calls } = await ask([turnOf(item)], { chunk })
      return expect(calls.map((call) => ({ tool: call.name, args: JSON.parse(call.arguments) }))).toEqual(wanted.calls)
    }
    const got = await repairTurn(turnOf(item), { chunk })
    expect(got.failures).toEqual([])
    if (item.kind === "valid-odd") {
      expect(got.calls).toMatchObject([item.call!])
      return expect(got.refusals).toEqual([])
    }
    expect({ runs: got.runs, refusals: wanted.outcome === "refuse" ? [] : got.refusals }).toEqual({
      runs: wanted.outcome === "run" ? wanted.calls : [],
      refusals: [],
    })
    if (wanted.outcome === "text") expect([got.text, got.reasoning]).toEqual([item.text ?? "", item.reasoning ?? ""])
    if (wanted.outcome !== "refuse") return
    for (const word of [...wanted.mentions, ...(item.kind === "truncated" ? ["cut off"] : [])]) {
      expect(got.refusals.join()).toContain(word)
    }
    // What stands in for the call in the history cannot run either.
    expect(got.calls.map((call) => repairCall(call, builtInTools).outcome)).toEqual(["refused"])
  })
})
