// The guard's two promises, on real folders: no file but the named one changes, and no byte but the model's change.
import { afterEach, expect, test } from "bun:test"
import fc from "fast-check"
import { GuardedProject } from "./apply"
import { BLURS, editBetween } from "./blurs"

afterEach(() => GuardedProject.open.forEach((project) => project.remove()))

const settings = { seed: Number(process.env.SEED ?? 19), numRuns: Number(process.env.RUNS ?? 500) }

const names = fc
  .tuple(
    fc.array(fc.constantFrom("src", "dev", "prod", "app", "web"), { maxLength: 2 }),
    fc.constantFrom("a.cfg", "A.cfg", "b.cfg"),
  )
  .map(([folders, file]) => [...folders, file].join("/"))

/** The ways to spell the project's root. Each leaves the rest of the path to name the file. */
const ROOTS: ((root: string) => string)[] = [
  () => "",
  () => "./",
  () => "shop/",
  (root) => `${root}/`,
  (root) => `${root}x/`,
  (root) => `.${root}/`,
  () => "/home/toolmend-nobody/project/",
  () => "/toolmend-nowhere/shop/",
]

const LINES = ["a = b - c", "say “hi” – it’s 5", 'log("x\\n")', "go([...rest])", "if (a) {", "}", "cost $$ $&", ""]

const texts = fc
  .record({
    lines: fc.array(fc.tuple(fc.constantFrom(...LINES), fc.nat(2)), { minLength: 3, maxLength: 10 }),
    unit: fc.constantFrom("\t", "  ", "    "),
    at: fc.nat(),
  })
  .map(({ lines, unit, at }) => {
    const rendered = lines.map(([text, depth], index) => text && `${unit.repeat(depth)}${text} n${index}`)
    return rendered.toSpliced(at % lines.length, 0, `${unit}value = old`).join("\n") + "\n"
  })

const both = (change: (text: string) => string) => (copy: any) => ({
  ...copy,
  oldString: change(copy.oldString),
  newString: change(copy.newString),
})
const SLIPS = [
  (copy: any) => copy,
  ...Object.values(BLURS),
  both((text) => text.replace(/(?<=\S)\n\n+(?=.)/g, "\n")),
  both((text) => text.replace(/(?<=\S)\n(?=.)/, "\n\n")),
  both((text) => text.replace(/\n[ \t]+(?=\S)/, "\n ")),
  both((text) => text.replaceAll(" - ", " — ").replaceAll("...", "…")),
  // Only oldString is off.
  (copy: any) => ({ ...copy, oldString: BLURS.dedented(copy).oldString }),
  (copy: any) => ({ ...copy, oldString: copy.oldString.replace(/\n(?=[ \t]+\S)/g, "\n ") }),
  (copy: any) => ({ ...copy, oldString: copy.oldString.replace(/\n[ \t](?=[ \t]*\S)/g, "\n") }),
]

test("an edit changes only the word that it means to, in only the file that it names", async () => {
  let landed = 0
  const property = fc.asyncProperty(
    fc.record({
      existing: fc.uniqueArray(names, { minLength: 1, maxLength: 6, selector: (name) => name.toLowerCase() }),
      other: fc.option(names, { freq: 2 }),
      root: fc.constantFrom(...ROOTS),
      text: texts,
      ending: fc.constantFrom("\n", "\r\n"),
      context: fc.nat(3),
      slip: fc.constantFrom(...SLIPS),
      replaceAll: fc.boolean(),
    }),
    async ({ existing, other, root, text, ending, context, slip, replaceAll }) => {
      const named = other ?? existing[0]
      const copy = editBetween(text, text.replace("= old", "= new"), context)!
      const { oldString, newString } = slip(copy)
      // An oldString that is in the file is an exact edit, and its newString is literal.
      fc.pre(oldString === copy.oldString || !text.includes(oldString))
      // Every file has the same text, so the edit would match in any of them.
      const saved = text.replaceAll("\n", ending)
      const project = new GuardedProject(Object.fromEntries(existing.map((name) => [name, saved])))
      await project.send("edit", { filePath: root(project.root) + named, oldString, newString, replaceAll })

      const changed = existing.filter((name) => project.get(name) !== saved)
      for (const name of changed) {
        expect(name.toLowerCase()).toBe(named.toLowerCase())
        expect(project.get(name)).toBe(saved.replace("= old", "= new"))
      }
      landed += changed.length
      project.remove()
    },
  )
  await fc.assert(property, settings)
  expect(landed).toBeGreaterThan(settings.numRuns / 3)
})

test("a write puts exactly its content in exactly the file that it names, or changes nothing", async () => {
  const content = fc.string({
    unit: fc.constantFrom("a", " ", "\n", "\\n", "1: ", "200: ", "```", "```sh\n", '"', "..."),
    maxLength: 12,
  })
  const property = fc.asyncProperty(
    names,
    names,
    fc.constantFrom(...ROOTS),
    content,
    async (existing, named, root, content) => {
      fc.pre(existing === named || existing.toLowerCase() !== named.toLowerCase())
      const project = new GuardedProject({ [existing]: "kept\n" })
      const filePath = root(project.root) + named
      const isRefused = "kind" in (await project.send("write", { filePath, content }))
      const isInside = !isRefused && (!filePath.startsWith("/") || filePath.startsWith(`${project.root}/`))
      const isSame = [existing, `./${existing}`, `${project.root}/${existing}`].includes(filePath)
      if (isInside) expect(project.get(filePath)).toBe(content)
      if (!isInside || !isSame) expect(project.get(existing)).toBe("kept\n")
      project.remove()
    },
  )
  await fc.assert(property, settings)
})
