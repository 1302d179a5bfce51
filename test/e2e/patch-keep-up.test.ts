import { expect, test } from "bun:test"
import type { Patch } from "../../scripts/patch/series"
import { patched, stock } from "../support/builds"
import { series } from "../support/real-checkout"
import { hookVerdicts, patchVerdicts } from "../support/released/verdicts"

const named = (number: string) => series.find(({ name }) => name.startsWith(number))!
const literal = named("0007")

/** The patch with one word of its hunks changed. */
function altered(patch: Patch, from: string, to: string): Patch {
  return { ...patch, hunks: JSON.parse(JSON.stringify(patch.hunks).replaceAll(from, to)) }
}

test("a patch matches, or is broken because its hunk misses or has no effect [full]", async () => {
  const tried = [literal, altered(literal, ".substring(", ".substr("), altered(literal, "() => $NEW", "$NEW")]
  expect(await Array.fromAsync(patchVerdicts(stock.v1, tried))).toMatchObject([
    { state: "matches" },
    { state: "broken", why: expect.stringContaining("src/tool/edit.ts: the hunk on line") },
    { state: "broken", why: "it applies, and the fault remains" },
  ])
})

test("a patch is no longer needed where the release lacks its fault [full]", async () => {
  expect(await Array.fromAsync(patchVerdicts(patched.alone, [literal]))).toMatchObject([{ state: "no longer needed" }])
})

test("a hook matches, is broken, or serves only a feature that is no longer needed [full]", async () => {
  const verdicts = await hookVerdicts(stock.v1, [named("0004")], [named("0005").name], "tool.execute.before")
  expect(Object.fromEntries(verdicts.map(({ name, state }) => [name, state]))).toMatchObject({
    "chat.params": "matches",
    "tool.execute.before": "broken",
    "experimental.session.compacting": "no longer needed",
  })
})
