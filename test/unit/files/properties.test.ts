import { expect, test } from "bun:test"
import fc from "fast-check"
import { exactEdit } from "../../../plugin/features/files/edit/hand-over"
import { apply } from "./apply"
import { BLURS, editBetween } from "./blurs"

const settings = { seed: Number(process.env.SEED ?? 11), numRuns: Number(process.env.RUNS ?? 600) }

const OLD_LINES = [
  "go()",
  "}",
  "x = 1",
  'log("a\\n")',
  "say “hi” – it’s 5",
  "echo $$ $&",
  "if (a) {",
  "p = 'C:\\\\t'",
  "",
]
const NEW_LINES = ["stop()", "}", "y = $1 + $$", 'log("b\\t\\"")', "else:", "go()", ""]

/** Lines whose depth moves a level at a time. Some carry their number, so that places can be told apart. */
const block = (texts: string[], minLength: number, maxLength: number) =>
  fc.array(
    fc.record({ text: fc.constantFrom(...texts), step: fc.integer({ min: -1, max: 1 }), isMarked: fc.boolean() }),
    { minLength, maxLength },
  )

function render(lines: { text: string; step: number; isMarked: boolean }[], unit: string, depth: number, mark: string) {
  return lines.map(({ text, step, isMarked }, index) => {
    depth = Math.max(0, depth + (text ? step : 0))
    return text && unit.repeat(depth) + text + (isMarked ? ` # ${mark}${index}` : "")
  })
}

const changes = fc
  .record({
    lines: block(OLD_LINES, 2, 14),
    added: block(NEW_LINES, 0, 3),
    unit: fc.constantFrom("\t", "  ", "    "),
    at: fc.nat(),
    removed: fc.nat(2),
    context: fc.nat(2),
    ending: fc.constantFrom("\n", "\r\n"),
    last: fc.constantFrom("\n", ""),
    bom: fc.constantFrom("", "\uFEFF"),
  })
  .map(({ lines, added, unit, at, removed, context, ending, last, bom }) => {
    const old = render(lines, unit, 1, "o")
    const index = at % old.length
    const depth = (/^\s*/.exec(old[index])?.[0].length ?? 0) / unit.length
    const [before, after] = [old, old.toSpliced(index, removed, ...render(added, unit, depth, "n"))].map(
      (each) => each.join("\n") + last,
    )
    const saved = (text: string) => bom + text.replaceAll("\n", ending)
    const copy = before === after || !before.includes("\n") ? undefined : editBetween(before, after, context)
    return { text: before, before: saved(before), after: saved(after), copy }
  })
  .filter(({ copy }) => copy !== undefined)

test("an exact edit lands byte for byte", async () => {
  const property = fc.asyncProperty(changes, async ({ before, after, copy }) => {
    expect(await apply({ name: "a.text", before, read: true, args: copy! })).toBe(after)
  })
  await fc.assert(property, settings)
})

test("a blurred edit gives the bytes of the exact one, or a refusal", async () => {
  const outcomes: boolean[] = []
  const blurs = fc.subarray(Object.keys(BLURS), { minLength: 1, maxLength: 2 })
  const property = fc.asyncProperty(changes, blurs, async ({ text, before, after, copy }, names) => {
    let args = copy!
    for (const name of names) {
      const { oldString } = args
      args = BLURS[name](args)
      // A copy that the file holds as it is, perhaps from the middle of a line, is an exact edit that says something else.
      fc.pre(args.oldString !== oldString && !text.includes(args.oldString))
    }
    const result = await apply({ name: "a.text", before, read: true, args })
    outcomes.push(typeof result === "string")
    if (typeof result === "string") expect(result).toBe(after)
  })
  await fc.assert(property, settings)
  expect(outcomes.filter(Boolean).length / outcomes.length).toBeGreaterThan(0.75)
})

test("in a long file, only the lines around a change are handed over", async () => {
  const lines = Array.from({ length: 3000 }, (_, index) => `line ${index}`)
  const property = fc.asyncProperty(fc.nat(2999), fc.nat(2), fc.nat(2), async (at, removed, added) => {
    const [before, after] = [lines, lines.toSpliced(at, removed, ...Array(added).fill("new"))].map((each) =>
      each.join("\n"),
    )
    const { oldString, newString } = exactEdit(before, after)
    expect(before.split(oldString).join(newString) === after).toBe(true)
    expect(oldString.length).toBeLessThan(100)
  })
  await fc.assert(property, { ...settings, numRuns: 100 })
})

test("an edit that misquotes a word never lands", async () => {
  const property = fc.asyncProperty(
    changes,
    fc.constantFrom(...Object.values(BLURS)),
    async ({ before, copy }, blur) => {
      const oldString = copy!.oldString.replace(/[a-z]+/, "$&q")
      fc.pre(oldString !== copy!.oldString)
      const args = blur({ ...copy!, oldString })
      expect(await apply({ name: "a.text", before, read: true, args })).toMatchObject({ outcome: "refused" })
    },
  )
  await fc.assert(property, settings)
})

test("any strings get a verdict, and a file of mixed endings keeps those of the lines that stay", async () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "b", " ", "\t", "\n", "\r\n", "\\n", '"', "“", "1: ", "$$", "..."),
    maxLength: 12,
  })
  const property = fc.asyncProperty(text, text, text, async (middle, oldString, newString) => {
    fc.pre(oldString.trim() !== "" && oldString.replaceAll("\r", "") !== newString.replaceAll("\r", ""))
    const result = await apply({
      name: "a.txt",
      before: `<\r\n<<\n|${middle}|\n>>\r\n>\n`,
      args: { oldString, newString },
    })
    if (typeof result === "string") expect(result).toMatch(/^<\r\n<<\n[^]*>>\r\n>\n$/)
    else expect(result.message).not.toContain("undefined")
  })
  await fc.assert(property, settings)
})
