import { expect, test } from "bun:test"
import fs from "node:fs"
import fc from "fast-check"
import { EditedProject } from "../../support/edited-project"
import { digest, spillFileOf } from "../../support/toy-language"

/** A line with an identity of its own, so that the test knows which errors are new without any diff. */
interface Line {
  id: number
  error?: string
}

const step = fc.record({
  // Lines are added and fixed, or else moved: a removal beside an addition could be read as one line being changed.
  added: fc.array(fc.tuple(fc.nat(), fc.option(fc.constantFrom("a", "b", "c"), { nil: undefined })), { maxLength: 25 }),
  fixed: fc.array(fc.nat(), { maxLength: 3 }),
  move: fc.option(fc.tuple(fc.nat(), fc.nat()), { freq: 2 }),
  indent: fc.constantFrom("", "\t"),
  ending: fc.constantFrom("\n", "\r\n"),
  tool: fc.constantFrom("edit", "write"),
})

test("every new error is in the result or the spill file until it has been shown, and no other is", async () => {
  const property = fc.asyncProperty(
    fc.nat(4),
    fc.boolean(),
    fc.array(step, { maxLength: 8 }),
    async (cap, canSpill, steps) => {
      using project = new EditedProject({ cap, ...(canSpill ? {} : { tmpDir: "a/below-a-file" }) })
      const lines: Line[] = []
      const seen = new Set<number>()
      for (const [index, { added, fixed, move, indent, ending, tool }] of steps.entries()) {
        if (move && lines.length) lines.splice(move[0] % lines.length, 0, ...lines.splice(move[1] % lines.length, 1))
        else {
          // Fixed lines keep their text, and only the server's list says that they are fixed.
          for (const at of lines.length ? fixed : []) lines[at % lines.length].error = undefined
          for (const [at, error] of added) lines.splice(at % (lines.length + 1), 0, { id: lines.length, error })
        }
        const text = lines.map(({ id }) => `${indent}line${id}${ending}`).join("")
        const errors = lines.flatMap(({ id, error }, line) => (error ? [{ id, line, message: error }] : []))
        const list = errors.map(({ line, message }) => {
          const start = { line, character: indent.length }
          return { severity: 1, message, range: { start, end: start } }
        })

        const output = await project.change("a", text, { tool, lists: { a: list } })
        const { shown, spilled, omitted } = digest(output)
        const everywhere = spilled ? digest(fs.readFileSync(spillFileOf(output), "utf8")).shown : shown
        const unseen = errors.filter(({ id }) => !seen.has(id))
        const nameOf = ({ line, message }: (typeof errors)[number]) => `${line + 1} ${message}`
        expect(everywhere.toSorted()).toEqual(unseen.map(nameOf).sort())
        expect(shown).toHaveLength(canSpill ? Math.min(cap, unseen.length) : unseen.length)
        expect([spilled, omitted]).toEqual([unseen.length - shown.length, errors.length - unseen.length])
        for (const error of unseen) if (index === 0 || shown.includes(nameOf(error))) seen.add(error.id)
      }
    },
  )
  await fc.assert(property, { seed: 5, numRuns: Number(process.env.RUNS ?? 200) })
})

test("whatever the texts, a message that occurs more often than before is reported that many more times", async () => {
  const text = fc
    .array(fc.constantFrom("bad(a)", "bad(b)", "allow(a)", "x", "}", " ", "\n", "\n", "\r\n"), { maxLength: 40 })
    .map((pieces) => pieces.join(""))
  const countIn = (source: string) => source.split("bad(b)").length - 1
  const property = fc.asyncProperty(fc.array(text, { maxLength: 5 }), async (texts) => {
    using project = new EditedProject({ cap: 100 })
    for (const [index, each] of texts.entries()) {
      const reported = digest(await project.change("a", each)).shown.filter((name) => name.endsWith("b"))
      expect(reported.length).toBeGreaterThanOrEqual(countIn(each) - countIn(texts[index - 1] ?? ""))
    }
    expect(project.logged).toEqual([])
  })
  await fc.assert(property, { seed: 5, numRuns: 200 })
})
