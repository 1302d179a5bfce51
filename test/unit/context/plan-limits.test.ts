import { describe, expect, test } from "bun:test"
import fc from "fast-check"
import { V1Rules } from "../../../plugin/hosts/v1/context-rules"
import { V2Rules } from "../../../plugin/hosts/v2/context-rules"
import { pointInForce } from "../../../plugin/features/context/compaction-rules"
import { withDefaultLimit } from "../../../plugin/features/context/default-limit"
import { MIN_OUTPUT, planLimits } from "../../../plugin/features/context/plan-limits"

const rulesOf = ({ major, ...settings }) => new (major === 1 ? V1Rules : V2Rules)(settings)
const v1 = { major: 1 }
const v2 = { major: 2 }
const seeded = { seed: 4, numRuns: 1000 }

describe("the default limit", () => {
  test.each([
    [{}, { context: 128_000, input: 80_000, output: 32_000 }, 60_000],
    [{ output: 0 }, { context: 128_000, input: 80_000, output: 32_000 }, 60_000],
    [{ output: 4096 }, { context: 128_000, input: 64_096, output: 4096 }, 60_000],
    [{ input: 200_000 }, { context: 200_000, input: 200_000, output: 32_000 }, 180_000],
    [{ context: 0, output: 0 }, { context: 0, output: 32_000 }, Infinity],
    [{ context: 8192, output: 0 }, { context: 8192, output: 2048 }, 6144],
    [{ context: 262_144 }, { context: 262_144, output: 32_000 }, 230_144],
    [{ context: 50_000, input: 40_000, output: 1000 }, { context: 50_000, input: 40_000, output: 1000 }, 39_000],
  ])("%j", (given, limit, point) => {
    expect(withDefaultLimit(given)).toEqual(limit)
    expect(pointInForce(limit, new V1Rules())).toBe(point)
  })
})

test.each([
  [{ context: 0, input: 9000, output: 0 }, v1, Infinity],
  [{ context: 32_000, output: 0 }, v1, 0],
  [{ context: 99_000, input: 50_000, output: 32_000 }, { major: 1, reserved: 1000 }, 49_000],
  [{ context: 99_000, output: 64_000 }, { major: 1, outputMax: 50_000 }, 49_000],
  [{ context: 99_000, output: 100 }, { major: 1, auto: false }, Infinity],
  [{ context: 200_000, output: 32_000 }, v2, 170_000],
  [{ context: 32_000, output: 32_000 }, v2, 16_000],
  [{ context: 20_000, output: 32_000 }, v2, 17_000],
  [{ context: 100_000, output: 1 }, { major: 2, reserved: "30%" }, 70_000],
] as const)("OpenCode compacts %j under %j at %d", (limit, settings, point) => {
  expect(pointInForce(limit, rulesOf(settings))).toBe(point)
})

describe.each([v1, v2])("a plan for %j", (settings) => {
  const rules = rulesOf(settings)

  test("follows the order of trust", () => {
    const all = {
      declared: { context: 50_000 },
      loaded: 60_000,
      learned: 70_000,
      catalogue: { context: 80_000, output: 8000 },
    }
    const entries = Object.entries(all)
    const plans = [0, 1, 2, 3, 4].map((dropped) => planLimits(Object.fromEntries(entries.slice(dropped)), rules))
    expect(plans.map(({ source, window }) => `${source} ${window}`)).toEqual([
      "declared 50000",
      "server 60000",
      "overflow 70000",
      "catalogue 80000",
      "default 128000",
    ])
    expect(plans[3].limit).toEqual(all.catalogue)
    expect(plans[4].compactAt).toBe(60_000)
  })

  test.each([
    [{ compactAt: 150_000 }, 150_000, "option"],
    [{ loaded: 32_768, compactAt: 150_000 }, 22_938, "window"],
    [{ loaded: 262_144, compactAt: 70_000, lowered: 60_000 }, 60_000, "lowered"],
    [{ loaded: 262_144, compactAt: 50_000, lowered: 60_000 }, 50_000, "option"],
    [{ loaded: 262_144, compactAt: 1000, ownPrompt: 7500 }, 12_000, "floor"],
    [{ declared: { context: 262_144, output: 8000 }, compactAt: 50_000, lowered: 30_000 }, 50_000, "option"],
    [{ declared: { context: 0 }, compactAt: 50_000 }, Infinity, "window"],
    [{ declared: { output: 4096 } }, 60_000, "window"],
  ])("%j compacts at %d", (facts, compactAt, setBy) => {
    expect(planLimits(facts, rules)).toMatchObject({ compactAt, setBy, tooSmall: false })
  })

  test.each([
    [{ loaded: 32_768 }, 32_000],
    [{ loaded: 4096, ownPrompt: 8000 }, 32_000],
    [{ declared: { context: 65_536, output: 0 } }, 32_000],
    [{ declared: { output: 4096 }, loaded: 131_072 }, 4096],
    [{ catalogue: { context: 262_144, output: 8192 }, loaded: 131_072 }, 32_000],
  ])("%j lets a reply have %d", (facts, maxReply) => {
    expect(planLimits(facts, rules).maxReply).toBe(maxReply)
  })

  test("repairs a catalogue entry whose output fills its window", () => {
    const plan = planLimits({ catalogue: { context: 32_768, output: 32_768 }, ownPrompt: 8000 }, rules)
    expect(plan.compactAt).toBeGreaterThan(16_000)
  })

  test("has limits but no point when compaction is off", () => {
    expect(planLimits({ loaded: 32_768 }, rulesOf({ ...settings, auto: false }))).toMatchObject({
      compactAt: Infinity,
      limit: { output: 8192 },
    })
  })
})

test("the default does not shorten a reply that the user has allowed to be long", () => {
  expect(planLimits({}, new V1Rules({ outputMax: 64_000 })).maxReply).toBe(64_000)
  const { limit, compactAt } = planLimits({ declared: { output: 100_000 } }, new V2Rules())
  expect([limit.context, compactAt]).toEqual([200_000, 60_000])
})

describe("for any window from 4k to 1M", () => {
  const maybe = (min: number, max: number) => fc.option(fc.integer({ min, max }), { nil: undefined })
  const window = fc.oneof(fc.integer({ min: 4096, max: 70_000 }), fc.integer({ min: 4096, max: 1_048_576 }))
  const anyRules = fc
    .record({ major: fc.constantFrom(1 as const, 2 as const), reserved: maybe(0, 40_000) })
    .map(rulesOf)
  const facts = fc.record({
    loaded: window,
    ownPrompt: fc.integer({ min: 0, max: 30_000 }),
    compactAt: maybe(1000, 2_000_000),
    lowered: maybe(24_000, 800_000),
  })

  test("the prompt and max_tokens fit, and compaction frees room, or it is off", () => {
    fc.assert(
      fc.property(facts, anyRules, (known, rules) => {
        const { limit, tooSmall } = planLimits(known, rules)
        const point = pointInForce(limit, rules)
        if (tooSmall) return expect(point).toBeGreaterThan(100 * known.loaded)
        expect(point + rules.maxOutput(limit)).toBeLessThanOrEqual(known.loaded)
        expect(limit.output).toBeGreaterThanOrEqual(MIN_OUTPUT)
        const keptTurns = Math.min(8000, Math.max(2000, point / 4))
        expect(point).toBeGreaterThan(known.ownPrompt + keptTurns + 1000)
      }),
      seeded,
    )
  })

  test("with stock settings, a window of 16k or more is usable, and at least 55% of it is used", () => {
    fc.assert(
      fc.property(window, fc.constantFrom(v1, v2).map(rulesOf), (loaded, rules) => {
        fc.pre(loaded >= 16_384)
        const { tooSmall, compactAt } = planLimits({ loaded, ownPrompt: 8500 }, rules)
        expect(tooSmall).toBe(false)
        expect(compactAt).toBeGreaterThan(0.55 * loaded)
      }),
      seeded,
    )
  })

  test("what the user declared is never changed", () => {
    const declared = fc.record({ context: maybe(0, 300_000), input: maybe(1, 300_000), output: maybe(1, 64_000) })
    fc.assert(
      fc.property(facts, declared, maybe(1, 200_000), anyRules, (known, stated, compactedSize, rules) => {
        const { limit } = planLimits({ ...known, compactedSize, declared: stated }, rules)
        for (const [field, value] of Object.entries(stated)) if (value !== undefined) expect(limit[field]).toBe(value)
      }),
      seeded,
    )
  })
})
