import { describe, expect, test } from "bun:test"
import { apply } from "./apply"
import { CASES } from "./cases"

for (const [group, cases] of Object.entries(CASES)) {
  describe(group, () => {
    for (const { what, after, ...call } of cases) {
      test(what.replaceAll("\n", " "), () => {
        const result = apply(call)
        if (typeof after === "string") return expect(result).toBe(after)
        expect(result).toMatchObject({ kind: after.kind })
        for (const text of after.says) expect(typeof result === "object" && result.message).toContain(text)
      })
    }
  })
}
