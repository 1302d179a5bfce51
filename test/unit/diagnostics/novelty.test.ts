import { describe, expect, test } from "bun:test"
import { Baselines } from "../../../plugin/features/diagnostics/baselines"
import { EditedProject } from "../../support/edited-project"
import { broken, check, digest, numbered } from "../../support/toy-language"

const gap = "one\ntwo\nthree\n"
const many = numbered("line", 2000).map((name) => `${name} bad(x)\n`)

describe("after a first report, an edit shows", () => {
  test.each<[string, string, string, string[]]>([
    ["nothing when errors shift", broken("a", "b"), gap + broken("a", "b"), []],
    ["nothing when a line is cut and pasted", broken("a") + gap, gap + broken("a"), []],
    ["nothing when a block moves and its old place is rewritten", `f\nbad(a)\n${gap}`, `new\n${gap}f\nbad(a)\n`, []],
    ["nothing when an error moves within its line", `${gap}bad(a)\n`, `${gap}let x = bad(a)\n`, []],
    ["nothing when a formatter indents and requotes", "f('x', bad(a))\n", 'top\n  f("x", bad(a));\n', []],
    ["nothing when a formatter wraps", "f(bad(a), bad(a))\nend\n", "f(\n  bad(a),\n  bad(a),\n)\nend\n", []],
    ["nothing when line ends change", broken("a", "a"), "\uFEFFtop\r\nbad(a)\r\nbad(a)\r\n", []],
    ["nothing when a long file is reversed", many.join(""), many.toReversed().join(""), []],
    ["the twin above", `${gap}p bad(a)\n`, `q bad(a)\n${gap}p bad(a)\n`, ["1 a"]],
    ["the twin that takes the old one's position", "p bad(a)\n", "q bad(a)\np bad(a)\n", ["1 a"]],
    ["the twin between", `bad(a)\n${gap}bad(a)\n`, "bad(a)\none\nbad(a)\ntwo\nthree\nbad(a)\n", ["3 a"]],
    ["the twin of a fixed error", `p bad(a)\n${gap}`, `${gap}q bad(a)\n`, ["4 a"]],
    ["the exact copy of a fixed error", `bad(a)\n${gap}`, `good(a)\n${gap}bad(a)\n`, ["5 a"]],
    ["the twin next to a fixed error", `p bad(a)\n${gap}`, `p good(a)\nq bad(a)\n${gap}`, ["2 a"]],
    ["the twin in a CRLF file", "one\r\np bad(a)\r\n", "q bad(a)\r\none\r\np bad(a)\r\n", ["1 a"]],
    ["an error past the twentieth", broken(...numbered("e", 30)), broken(...numbered("e", 30), "z"), ["31 z"]],
    ["edited lines first", "allow(a)\nbad(a)\nbad(old)\n", "bad(a)\nbad(old)\nbad(b)\n", ["3 b", "1 a"]],
    [
      "edited lines ahead of reformatted ones",
      "allow(a)\nbad(a)\nbad(o)\n",
      " bad(a)\n bad(o)\n bad(b)\n",
      ["3 b", "1 a"],
    ],
  ])("%s", async (_, first, second, shown) => {
    using project = new EditedProject()
    await project.change("a", first)
    const omitted = check(second).length - shown.length
    expect(digest(await project.change("a", second))).toEqual({ shown, spilled: 0, omitted })
  })
})

test("a position quoted in a message may move with its error", async () => {
  using project = new EditedProject()
  const at = (line: number) => ({ a: [{ ...check("\n".repeat(line) + "bad(x)")[0], message: `See line ${line}` }] })
  await project.change("a", "x\n", { lists: at(0) })
  expect(digest(await project.change("a", `${gap}x\n`, { lists: at(3) }))).toMatchObject({ shown: [], omitted: 1 })
})

test("a first write over old errors leads with the lines that it changed, and ends with other files", async () => {
  using project = new EditedProject({ cap: 4 }, { other: broken("o"), a: broken("a", "b") })
  const { shown } = digest(await project.change("a", broken("a", "b", "c"), { tool: "write" }))
  expect(shown).toEqual(["3 c", "1 a", "2 b", "1 o"])
})

test("a write finds a new error in a file beyond OpenCode's five", async () => {
  using project = new EditedProject({}, Object.fromEntries(numbered("f", 7).map((name) => [name, broken(name)])))
  await project.change("a", "", { tool: "write" })
  project.save("f6", broken("f6", "z"))
  expect(digest(await project.change("a", gap, { tool: "write" }))).toEqual({ shown: ["2 z"], spilled: 0, omitted: 7 })
})

describe.each([
  ["a report of old errors", broken("old"), 1],
  ["a clean new file", "", 0],
])("after %s", (_, start, old) => {
  test("ten new errors are each shown inline before they count as seen", async () => {
    using project = new EditedProject()
    const uses = broken(...numbered("x", 10).map(() => "x"))
    await project.change("a", `allow(x)\n${uses}${start}`)
    const counts: number[][] = []
    for (const tail of numbered("edit", 5)) {
      const { shown, spilled, omitted } = digest(await project.change("a", uses + start + tail))
      counts.push([shown.length, spilled, omitted - old])
    }
    expect(counts).toEqual([
      [3, 7, 0],
      [3, 4, 3],
      [3, 1, 6],
      [1, 0, 9],
      [0, 0, 10],
    ])
  })
})

test("what an edit has just caused goes ahead of errors that are still owed", async () => {
  using project = new EditedProject({ cap: 1 })
  await project.change("a", "allow(z)\nbad(z)\n")
  await project.change("a", `${broken("a", "b")}allow(z)\nbad(z)\n`)
  expect(digest(await project.change("a", broken("a", "b", "z"))).shown).toEqual(["3 z"])
})

describe("break, fix, break", () => {
  test("is shown again", async () => {
    using project = new EditedProject()
    await project.change("a", broken("a"))
    expect(await project.change("a", `allow(a)\n${broken("a")}`)).toBe("Done.")
    expect(digest(await project.change("a", broken("a"))).shown).toEqual(["1 a"])
  })

  test.each(["edit", "untrimmed"])("is shown again when the fix came from an %s call on another file", async (tool) => {
    using project = new EditedProject()
    await project.change("a", broken("a", "a"))
    await project.change("b", gap, { tool, lists: { a: check(broken("a")) } })
    expect(digest(await project.change("a", broken("a", "a") + gap))).toMatchObject({ shown: ["2 a"], omitted: 1 })
  })
})

describe("a server that is", () => {
  const old = numbered("fine", 5).join("\n") + "\n" + broken(...numbered("e", 10))

  test.each([[[]], [undefined]])("cold (%j) does not make old errors the edit's", async (list) => {
    using project = new EditedProject({}, { a: old, "b.other": broken("b") })
    expect(await project.change("a", `${old}one\n`, { lists: { a: list } })).toBe("Done.")
    expect(digest(await project.change("a", `${old}two\n`))).toMatchObject({ spilled: 7, omitted: 0 })
    expect(digest(await project.change("a", `${old}three\n`))).toEqual({ shown: [], spilled: 0, omitted: 10 })
  })

  test.each([
    ["on the lines it wrote", "", broken("x", "x", "x", "x", "x")],
    ["about a name it removed", `allow(x)\n${broken("x", "x", "x", "x", "x")}`, broken("x", "x", "x", "x", "x")],
  ])("possibly cold still holds an edit to the errors %s", async (_, clean, damaged) => {
    using project = new EditedProject({}, { a: gap })
    await project.change("a", gap + clean)
    await project.change("a", gap + damaged)
    expect(digest(await project.change("a", `${gap + damaged}end`))).toMatchObject({ spilled: 0, omitted: 3 })
  })

  test("warm is believed when it calls a file clean", async () => {
    using project = new EditedProject({}, { a: old, b: broken("b") })
    await project.change("a", `${old}one\n`, { lists: { a: [] } })
    await project.change("a", `${old}two\n`)
    expect(digest(await project.change("a", `${old}three\n`))).toMatchObject({ spilled: 4, omitted: 3 })
  })

  test("silent about a file keeps its baseline", async () => {
    using project = new EditedProject({}, { b: "" })
    await project.change("a", old)
    await project.change("a", `one\n${old}`, { lists: { a: undefined } })
    expect(digest(await project.change("a", gap + old))).toEqual({ shown: [], spilled: 0, omitted: 10 })
  })

  test("one edit behind brings no old errors back", async () => {
    using project = new EditedProject()
    await project.change("a", old)
    expect(digest(await project.change("a", gap + old, { lists: { a: check(old) } })).omitted).toBe(10)
    expect(digest(await project.change("a", gap + old + broken("z")))).toMatchObject({ shown: ["19 z"], omitted: 10 })
  })

  test("between two parallel edits brings no old errors back", async () => {
    using project = new EditedProject()
    await project.change("a", old)
    const first = await project.begin("a", { lists: { a: check(gap + old) } })
    const second = await project.begin("a")
    project.save("a", `top\n${gap}${old}${broken("z")}`)
    expect(digest(await first())).toEqual({ shown: [], spilled: 0, omitted: 10 })
    expect(digest(await second())).toEqual({ shown: ["20 z"], spilled: 0, omitted: 10 })
  })
})

describe("a baseline", () => {
  const pruned = { sessionID: "s", type: "tool", state: { status: "completed", time: { compacted: 1 } } }

  test.each([
    ["session.compacted", { sessionID: "s" }],
    ["session.deleted", { info: { id: "s" } }],
    ["message.removed", { sessionID: "s" }],
    ["message.part.updated", { part: pruned }],
  ])("belongs to one session, and ends with its %s", async (type, properties) => {
    using project = new EditedProject()
    const shownIn = async (sessionID: string) => digest(await project.change("a", broken("a"), { sessionID })).shown
    expect([await shownIn("s"), await shownIn("s2"), await shownIn("s")]).toEqual([["1 a"], ["1 a"], []])
    await project.emit(type, properties)
    expect([await shownIn("s"), await shownIn("s2")]).toEqual([["1 a"], []])
  })

  test("gives way to newer ones when memory is short", () => {
    const baselines = new Baselines(2500)
    for (const file of ["a", "b", "a", "c"])
      baselines.set("s", file, { text: "x".repeat(1000), errors: [], isUnconfirmed: false })
    expect(["a", "b", "c"].filter((file) => baselines.get("s", file))).toEqual(["a", "c"])
  })

  test("works by message for a file that is too large to keep", async () => {
    using project = new EditedProject()
    const large = broken("a") + "x".repeat(5_000_000)
    await project.change("a", large)
    expect(digest(await project.change("a", broken("b") + large))).toMatchObject({ shown: ["1 b"], omitted: 1 })
  })
})
