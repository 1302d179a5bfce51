import { describe, expect, test } from "bun:test"
import { apply } from "./apply"
import { CASES } from "./cases"

for (const [group, cases] of Object.entries(CASES)) {
  describe(group, () => {
    for (const { what, after, ...call } of cases) {
      test(what.replaceAll("\n", " "), async () => {
        const result = await apply(call)
        if (typeof after === "string") return expect(result).toBe(after)
        expect(result).toMatchObject({ kind: after.kind })
        for (const text of after.says) expect(typeof result === "object" && result.message).toContain(text)
        // What is only stopped once goes through as it was sent.
        if (typeof result === "object" && result.message.endsWith("same call again.")) {
          const again = await apply(call, true)
          expect(again).toContain(("content" in call.args ? call.args.content : call.args.newString).split("\n")[0])
        }
      })
    }
  })
}
