import { expect, test } from "bun:test"
import fs from "node:fs"
import fc from "fast-check"

// The function that patch 8 adds, taken from the patch itself.
const patch = fs.readFileSync(new URL("../../../patches/v1/0008-reindent-loose-match.patch", import.meta.url), "utf8")
const source = /^\+function reindent[^]*?^\+\}$/m.exec(patch)![0].replace(/^\+/gm, "")
const { reindent } = await import(
  `data:text/javascript;base64,${btoa(new Bun.Transpiler({ loader: "ts" }).transformSync(`export ${source}`))}`
)

const settings = { seed: Number(process.env.SEED ?? 8), numRuns: Number(process.env.RUNS ?? 3000) }
type Line = { text: string; depth: number }

const render = (lines: Line[], indent: (depth: number, index: number) => string, ending = "\n") =>
  lines.map(({ text, depth }, index) => indent(depth, index) + text).join(ending)

/** A block, and the same block with one line rewritten, some added, one removed, or its end wrapped in a new block. */
const edits = fc
  .record({
    base: fc.nat(2),
    steps: fc.array(fc.integer({ min: -1, max: 1 }), { minLength: 2, maxLength: 6 }),
    at: fc.nat(),
    change: fc.constantFrom("rewrite", "add", "remove", "wrap"),
    unit: fc.constantFrom("\t", "  ", "    "),
  })
  .map(({ base, steps, at, change, unit }) => {
    let depth = base
    const old = steps.map((step, index) => ({ text: `line${index}(a)`, depth: (depth = Math.max(0, depth + step)) }))
    const index = at % old.length
    const line = old[index]
    const next = {
      rewrite: () => old.with(index, { ...line, text: `line${index}(b)` }),
      add: () => old.toSpliced(index, 0, { ...line, text: "added()" }),
      remove: () => old.toSpliced(index, 1),
      wrap: () => [
        ...old.slice(0, index),
        { ...line, text: "if x:" },
        ...old.slice(index).map((each) => ({ ...each, depth: each.depth + 1 })),
      ],
    }[change]!()
    return { old, next, change, real: (depth: number) => unit.repeat(depth) }
  })

test("a newString that is right stays as it is, however oldString is misquoted", () => {
  const slips = fc.array(fc.constantFrom(undefined, "", " ", "  ", "    ", "        ", "\t"), {
    minLength: 6,
    maxLength: 6,
  })
  const property = fc.property(edits, slips, fc.constantFrom("\n", "\r\n"), ({ old, next, real }, slips, ending) => {
    const [search, newString] = [render(old, real, ending), render(next, real, ending)]
    const oldString = render(old, (depth, index) => slips[index] ?? real(depth), ending)
    // If the first misquoted line is in newString in just that form, both strings could as well be off alike.
    const misquoted = oldString.split(ending).find((line) => !search.split(ending).includes(line)) ?? ""
    fc.pre(!newString.split(ending).some((line) => line.startsWith(misquoted.slice(0, -2))))
    expect(reindent(search, search, oldString, newString)).toBe(newString)
  })
  fc.assert(property, settings)
})

test("where both strings are off alike, newString gets the file's indentation or is left as it came", () => {
  const outcomes: boolean[] = []
  const property = fc.property(edits, fc.boolean(), ({ old, next, real }, isDeeper) => {
    const least = Math.min(...[...old, ...next].map(({ depth }) => depth))
    fc.pre(isDeeper || least > 0)
    const wrong = (depth: number) => real(isDeeper ? depth + 1 : depth - least)
    const result = reindent(render(old, real), render(old, real), render(old, wrong), render(next, wrong))
    outcomes.push(result === render(next, real))
    expect([render(next, real), render(next, wrong)]).toContain(result)
  })
  fc.assert(property, settings)
  expect(outcomes.filter(Boolean).length / outcomes.length).toBeGreaterThan(0.75)
})
