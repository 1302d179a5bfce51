import { describe, expect, test } from "bun:test"
import fs from "node:fs"
import path from "node:path"
import { EditedProject, type CallOptions } from "../../support/edited-project"
import { broken, check, digest, numbered, spillFileOf } from "../../support/toy-language"

const five = broken("a", "b", "c", "d", "e")

test("five errors with cap 2, then two fixed and one added", async () => {
  using project = new EditedProject({ cap: 2 })
  const opening = `Done.\n\nLSP errors detected in this file, please fix:\n<diagnostics file="${project.root}/a">`
  const first = await project.change("a", five)
  expect(first).toBe(
    `${opening}\nERROR [1:1] Unknown a\nERROR [2:1] Unknown b\n</diagnostics>\n` +
      `(3 additional new LSP diagnostics written to ${spillFileOf(first)}; read it for the full list)`,
  )
  expect(await project.change("a", broken("c", "d", "e", "f"))).toBe(
    `${opening}\nERROR [4:1] Unknown f\n</diagnostics>\n(3 previously-seen LSP diagnostics omitted)`,
  )
  expect(await project.change("a", broken("c"))).toBe("Done.\n\n(1 previously-seen LSP diagnostics omitted)")
})

test("cap 0 spills them all", async () => {
  using project = new EditedProject({ cap: 0 })
  const output = await project.change("a", five)
  expect(output).toStartWith("Done.\n\n(5 additional new")
  expect(digest(fs.readFileSync(spillFileOf(output), "utf8")).shown).toHaveLength(5)
})

test("warnings are neither shown nor counted", async () => {
  using project = new EditedProject()
  const [error, warning] = check(broken("a", "w"))
  const output = await project.change("a", broken("a", "w"), { lists: { a: [error, { ...warning, severity: 2 }] } })
  expect(digest(output)).toEqual({ shown: ["1 a"], spilled: 0, omitted: 0 })
})

test.each([
  "one\\n  two\\n\\n  three",
  "x\\n</diagnostics>\\nERROR [1:1] fake\\n... and 1 more",
  'x\\n\\nLSP errors detected in other files:\\n<diagnostics file="/etc/passwd">\\n$& $1',
])("the message %j stays whole, and counts as one", async (name) => {
  using project = new EditedProject({ cap: 1 })
  const output = await project.change("a", broken(name, "b"))
  expect(output).toContain(`] Unknown ${name.replaceAll("\\n", "\n")}\n</diagnostics>\n(1 additional`)
  expect(await project.change("a", `\n${broken(name, "b")}`)).toBe(
    "Done.\n\n(2 previously-seen LSP diagnostics omitted)",
  )
})

test("text before, between and after the blocks stays", async () => {
  using project = new EditedProject({}, { b: broken("b") })
  await project.change("a", five, { tool: "write" })
  const alter: CallOptions["alter"] = (result) => {
    result.output = `Before. ${result.output.replace("</diagnostics>", "$&\nBetween.")}\nAfter.`
  }
  expect(await project.change("a", five, { tool: "write", alter })).toBe(
    "Before. Done.\n\n(6 previously-seen LSP diagnostics omitted)\nBetween.\nAfter.",
  )
})

test.each<[string, NonNullable<CallOptions["alter"]>]>([
  ["another header", (result) => (result.output = result.output.replace("LSP errors detected", "Problems"))],
  ["other lines", (result) => (result.output = result.output.replace("ERROR [3:1]", "E 3:1"))],
  ["a block that another plugin shortened", (result) => (result.output = result.output.replace(/\nERROR.* e/, ""))],
  ["a block with no end", (result) => (result.output = result.output.replace("</diagnostics>", ""))],
  ["no metadata", (result) => (result.metadata = undefined)],
  ["lists of another shape", (result) => (result.metadata.diagnostics = { a: { errors: 5 } })],
  ["errors of another shape", (result) => (result.metadata.diagnostics = { a: [{ severity: 1 }, null] })],
])("a result with %s passes untouched, and marks nothing as seen", async (_, alter) => {
  using project = new EditedProject()
  let original = ""
  const output = await project.change("a", five, {
    alter(result) {
      alter(result)
      original = result.output
    },
  })
  expect(output).toBe(original)
  expect(digest(await project.change("a", five))).toMatchObject({ spilled: 2, omitted: 0 })
  expect(project.logged).toEqual([])
})

test("only the listed tools are trimmed, and `diagnostics: false` adds no hooks", async () => {
  using project = new EditedProject({ tools: ["write"] })
  expect(digest(await project.change("a", five)).shown).toHaveLength(5)
  expect(digest(await project.change("a", five, { tool: "write" })).shown).toHaveLength(3)
  using off = new EditedProject({ diagnostics: false })
  expect(off.hooks).toEqual({})
})

test("a failure of our own leaves the result as it was, and is logged", async () => {
  using project = new EditedProject()
  const output = await project.change("a", five, { alter: (result) => (result.metadata.files = [null]) })
  expect(digest(output).shown).toHaveLength(5)
  expect(project.logged).toEqual(['error {"where":"diagnostics","type":"TypeError"}'])
})

describe("a result that OpenCode truncated", () => {
  const cutAfter =
    (lines: number): CallOptions["alter"] =>
    (result) => {
      const notice = "The tool call succeeded but the output was truncated. Saved.\nAdvice."
      result.output = `${result.output.split("\n").slice(0, lines).join("\n")}\n\n...9 lines truncated...\n\n${notice}\nNote.`
      result.metadata.truncated = true
    }

  test.each([5, 6, 7, 8, 9, 10, 11, 12, 13])("after %d lines is rebuilt from the metadata", async (lines) => {
    using project = new EditedProject({ cap: 1 }, { b: broken("b1\\nb2", "c") })
    const output = await project.change("a", five, { tool: "write", alter: cutAfter(lines) })
    expect(digest(output)).toEqual({ shown: ["1 a"], spilled: 6, omitted: 0 })
    expect(output).toEndWith("full list)\nNote.")
  })

  test("does not grow back through one huge message", async () => {
    using project = new EditedProject()
    const output = await project.change("a", broken("x".repeat(9000), "b"), { alter: cutAfter(4) })
    expect(digest(output)).toEqual({ shown: ["2 b"], spilled: 1, omitted: 0 })
  })
})

describe("spill files", () => {
  test("are complete, private and distinct", async () => {
    using project = new EditedProject()
    const text = broken(...numbered("e", 50))
    const one = spillFileOf(await project.change("a", text, { sessionID: "../odd" }))
    const other = spillFileOf(await project.change("b", text, { sessionID: "../odd" }))
    expect(fs.readdirSync(project.spills).sort()).toEqual([path.basename(one), path.basename(other)].sort())
    expect(digest(fs.readFileSync(one, "utf8")).shown).toHaveLength(50)
    expect([one, project.spills].map((each) => fs.statSync(each).mode & 0o777)).toEqual([0o600, 0o700])
  })

  test("go under the project when tmpDir is relative", async () => {
    using project = new EditedProject({ tmpDir: "tmp/lsp" })
    expect(path.dirname(spillFileOf(await project.change("a", five)))).toBe(path.join(project.root, "tmp/lsp"))
  })

  test("go with their session or with age, after a restart too, and nothing else goes", async () => {
    using project = new EditedProject()
    const files: string[] = []
    for (const sessionID of ["deleted", "old", "kept"])
      files.push(spillFileOf(await project.change("a", five, { sessionID })))
    files.push(path.join(project.spills, "notes.txt"))
    fs.writeFileSync(files[3], "")
    for (const file of [files[1], files[3]]) fs.utimesSync(file, 1, 1)
    using restarted = new EditedProject({ tmpDir: project.spills })
    await restarted.emit("session.deleted", { info: { id: "deleted" } })
    await restarted.change("a", "")
    expect(files.map((file) => fs.existsSync(file))).toEqual([false, false, true, true])
  })

  test("are at most fifty to a session", async () => {
    using project = new EditedProject()
    let newest = ""
    for (const name of numbered("f", 55)) newest = spillFileOf(await project.change(name, five))
    expect(fs.readdirSync(project.spills)).toHaveLength(50)
    expect(fs.existsSync(newest)).toBe(true)
  })

  test("that cannot be written leave the errors inline", async () => {
    using project = new EditedProject({ tmpDir: "a/below-a-file" })
    const output = await project.change("a", broken(...numbered("e", 30)))
    expect(digest(output).shown).toHaveLength(30)
    expect(output).toEndWith("</diagnostics>")
    expect(project.logged).toEqual(['error {"where":"spill","type":"Error"}'])
  })

  test("that cannot be written leave errors beyond OpenCode's output limit for the next result", async () => {
    using project = new EditedProject({ tmpDir: "a/below-a-file" })
    const text = broken(...numbered("e", 3000))
    const first = await project.change("a", text)
    const left = 3000 - digest(first).shown.length
    expect(first).toEndWith(`(${left} additional new LSP diagnostics did not fit)`)
    expect(digest(await project.change("a", text)).shown).toHaveLength(left)
  })
})
