import { expect, test } from "bun:test"
import fs from "node:fs"
import path from "node:path"
import type { ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { allTargets, patched, play, stock, withPlugin, type Play, type Target } from "../support/builds"
import { call, inDialect, permissionConfig } from "../support/dialect"
import { eachTarget } from "../support/each-target"
import { FIXES_ALONE } from "../support/play-fixes"
import { CASES } from "../unit/files/cases"

const edit = (filePath: string, oldString: string, newString: string, replaceAll?: boolean) =>
  call("edit", { filePath, oldString, newString, replaceAll })
const write = (filePath: string, content: string) => call("write", { filePath, content })
const read = (filePath: string) => call("read", { filePath })
const together = (...turns: ScriptedReply[]): ScriptedReply => ({ calls: turns.flatMap(({ calls = [] }) => calls) })

eachTarget(allTargets, (target) => {
  test("edits and writes leave the bytes that the cases expect, without the repair of calls [full]", async () => {
    const cases = Object.values(CASES)
      .flat()
      // A refusal takes the same way through OpenCode whatever its kind, so a third of them will do.
      .filter(({ after }, index) => typeof after === "string" || index % 3 === 0)
      .map((each, index) => ({ ...each, filePath: `${index}/${each.name}` }))
    const files = Object.fromEntries(
      cases.flatMap(({ filePath, before }) => (before === undefined ? [] : [[filePath, before]])),
    )
    const reads = cases.filter((each) => each.read).map(({ filePath }) => read(filePath))
    const changes = cases.map(({ filePath, args }) => call("content" in args ? "write" : "edit", { filePath, ...args }))
    const turns = inDialect(target, [together(...reads), together(...changes)])
    const run = await play(target, { files, turns, options: { repair: false } })

    const seen = cases.map(({ what, filePath, after }, index) => {
      const result = run.results[reads.length + index]
      const unsaid = typeof after === "string" ? [] : after.says.filter((text) => !result.includes(text))
      return { what, text: run.files[filePath], unsaid }
    })
    expect(seen).toEqual(
      cases.map(({ what, before, after }) => ({
        what,
        text: (typeof after === "string" ? after : before)!,
        unsaid: [],
      })),
    )
    const refusals = cases.filter(({ after }) => typeof after !== "string")
    expect(run.log.match(/ file-refused tool=\w+ kind=[\w-]+ model=local\/m\n/g)).toHaveLength(refusals.length)
    expect(run.log).toContain("file-mended tool=edit kind=indent model=local/m")
    expect(run.log).not.toMatch(/ error |job|cache/)
  })

  test("paths are repaired, and each call of a reply sees the file as the one before leaves it", async () => {
    const files = {
      ".gitignore": "dist\n",
      "dist/db.ts": "old\n",
      "src/store/db.ts": "if (a) {\n  one()\n}\n",
      "src/a/x.ts": "a\n",
      "src/b/x.ts": "b\n",
    }
    const run = await play(target, ({ project }) => ({
      files,
      turns: inDialect(target, [
        read("/home/nobody/project/src/store/db.ts"),
        read("x.ts"),
        call("grep", { pattern: "one", path: `${project}x/src` }),
        write(`${project}x/src/new.ts`, "x\n"),
        together(
          edit("/src/store/db.ts", "one()", "two()"),
          edit("src/store/db.ts", "\ttwo()", "\tthree()"),
          edit("src/store/db.ts", "same", "same"),
          edit("src/store/db.ts", "three()", "four()"),
        ),
        together(write("src/c/x.ts", "c\n"), edit("src/c/x.ts", "c", "d"), read("src/c/x.ts")),
        call("edit", { filePath: "src/a/x.ts", oldString: "nowhere" }),
      ]),
    }))
    const [invented, twice, search, stray, ...rest] = run.results
    expect(invented).toMatch(/one\(\)[^]*\n\(Note: the path does not exist, so \S+src\/store\/db\.ts was used\.\)$/)
    expect(twice).toMatch(/a\/x\.ts[^]*b\/x\.ts/)
    expect(search).toContain("one()")
    expect(stray).toContain("/project/src/new.ts")
    expect(rest.at(-2)).toContain("1: d")
    expect(run.files).toEqual({
      "dist/db.ts": "old\n",
      "src/store/db.ts": "if (a) {\n  four()\n}\n",
      "src/a/x.ts": "a\n",
      "src/b/x.ts": "b\n",
      "src/c/x.ts": "d\n",
    })
    // The last call was refused for its form, and never looked for in the file.
    expect(run.log.match(/file-refused.*kind=\S+/g)).toEqual([
      "file-refused tool=read kind=path",
      "file-refused tool=write kind=path",
    ])
  })

  test("a patch is stopped once like an edit, and a new file that does not parse gets a note", async () => {
    const patch = (...lines: string[]) =>
      call(target.major === 1 ? "apply_patch" : "patch", {
        patchText: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n"),
      })
    const halfStep = patch("*** Update File: a.py", "@@ def f():", "-    return 1", "+    return (1")
    const { results, files } = await play(target, {
      modelID: "gpt-5-local",
      files: { "a.py": "def f():\n    return 1\n" },
      turns: [
        halfStep,
        halfStep,
        patch("*** Update File: a.py", "@@", "-    return (1", "+    return (1, 2)"),
        patch("*** Add File: b.py", "+x = 1</parameter>"),
        patch("*** Add File: c.json", '+{"a": 1'),
      ],
    })
    expect(results).toEqual([
      expect.stringMatching(/syntax error[^]*\n2: {5}return \(1\n/),
      expect.stringMatching(/^Success[^(]*$/),
      expect.stringMatching(/^Success[^(]*$/),
      expect.stringContaining("markup"),
      expect.stringMatching(/^Success[^]*c\.json was written, but it has a syntax error/),
    ])
    expect(files).toEqual({ "a.py": "def f():\n    return (1, 2)\n", "c.json": '{"a": 1\n' })
  })

  test("a write may drop only the lines that the model has seen", async () => {
    const text = "a = 1\nb = 2\nc = 3\nd = 4\n"
    const { results, files } = await play(target, {
      files: { "part.conf": text, "paged.conf": text, "own.conf": text },
      turns: inDialect(target, [
        together(
          ...["part.conf", "paged.conf"].map((filePath) => call("read", { filePath, limit: 3 })),
          read("own.conf"),
        ),
        together(
          call("read", { filePath: "paged.conf", offset: 4 }),
          call("bash", { command: "echo e=5 >> own.conf" }),
        ),
        together(...["part.conf", "paged.conf", "own.conf"].map((name) => write(name, "a = 0\nb = 2\nc = 3\n"))),
      ]),
    })
    expect(results.at(-3)).toContain("starting at line 4")
    expect(files).toEqual({
      "part.conf": text,
      "paged.conf": "a = 0\nb = 2\nc = 3\n",
      "own.conf": "a = 0\nb = 2\nc = 3\n",
    })
  })

  test("nothing shows of a file that the rules deny or ask about", async () => {
    const secret = "token = zq81\nuser = ann\n"
    const files = { "conf/k.secret": secret, "conf/.env": secret, "conf/open.txt": "a\n" }
    const spellings = ["conf/k.secret", "x/../conf/k.secret", "/conf/k.secret", "link.txt", "linked/k.secret"]
    const run = await play(target, (box) => {
      fs.symlinkSync("conf/k.secret", path.join(box.project, "link.txt"))
      fs.symlinkSync("conf", path.join(box.project, "linked"))
      box.write({ "notes.txt": secret }, box.home)
      const turns = [
        ...spellings.map((name) =>
          together(edit(name, "user = ann", "user = bob"), edit(name, "user = eve", "user = bob")),
        ),
        together(read("k.secret"), read("/conf/k.secret"), read("other/.env")),
        edit(path.join(box.home, "notes.txt"), "token = zq00", "x"),
      ]
      const config = permissionConfig(target, [
        ["read", "conf/*.secret", "deny"],
        ["edit", "conf/*.secret", "deny"],
        ["read", "other/*", "allow"],
        ["external_directory", "*", "deny"],
      ])
      return { files, config, turns: inDialect(target, turns) }
    })
    expect(run.results).toHaveLength(14)
    spellings.forEach((_, index) => expect(run.results[2 * index]).toBe(run.results[2 * index + 1]))
    expect(run.results.join()).not.toContain("zq81")
    expect(run.results[10] + run.results[12]).not.toContain("conf/")
    expect(run.files["conf/k.secret"]).toBe(secret)
  })
})

eachTarget([stock.v1, patched.alone], (target) => {
  test("without the guard, a misquoted oldString leaves a correct newString as it is", async () => {
    // Each file is the text that its edit quotes, so that the right result is newString.
    const edits = [
      ["def f(a):\n    x = 1", "def f(a):\n  x = 1", "def f(a):\n    x = 2"],
      ["    def f():\n        x = 1", "    def f():\n         x = 1", "    def f():\n        x = 2"],
      ["a:\n  b: 1", "a:\n    b: 1", "a:\n  b:\n    c: 5"],
      ["\tif a {\n\t\tb()\n\t}", "\tif a {\n    b()\n}", "\tif a {\n\t\tc()\n\t}"],
      ["    if a:\n        b()", "if a:\n    b()", "    if c:\n        b()"],
      ["if a:\n    b()", "if a:\nb()", "c()\nb()"],
      ["    a()\n    b()", "a()\nb()", "# moved\n    a()\n    b()"],
    ]
    const run = await play(target, {
      options: FIXES_ALONE,
      files: Object.fromEntries(edits.map(([text], index) => [`${index}.txt`, `${text}\n`])),
      turns: [together(...edits.map(([, oldString, newString], index) => edit(`${index}.txt`, oldString, newString)))],
    })
    expect(Object.values(run.files)).toEqual(edits.map(([, , newString]) => `${newString}\n`))
  })
})

for (const major of ["v1", "v2"] as const) {
  const target = withPlugin[major]
  test(`${target.name}: healthy calls and files that are not text fare as on stock, and the option turns the guard off`, async () => {
    const healthy = [
      read("a.py"),
      edit("a.py", "x = 1", "x = '$&'\ny = 2"),
      edit("a.py", "x", "z", true),
      edit("w.txt", "a\nb", "a\nc\nb"),
      write("new dir/n.md", "```sh\nls\n```\n"),
      write("a.py", "pass"),
      read("missing.txt"),
      edit("zero.bin", "none", "some"),
      write("zero.bin", ""),
    ]
    const faulty = [write("keep.txt", ""), edit("w.txt", "a\nq", "x")]
    const outcome = async (build: Target, settings: Play) => {
      let project = ""
      const run = await play(build, (box) => {
        project = box.project
        const files = {
          "a.py": "x = 1\nprint(x)\n",
          "w.txt": "a\r\nb\r\n",
          "zero.bin": "a\0b",
          "keep.txt": "k\n",
        }
        return { files, turns: inDialect(build, [...healthy, ...faulty]), ...settings }
      })
      const { "keep.txt": kept, ...files } = run.files
      return { kept, files, results: run.results.map((result) => result.replaceAll(project, "")) }
    }
    const [plain, on, off] = [
      await outcome(stock[major], {}),
      await outcome(target, {}),
      await outcome(target, { options: { fileGuard: false } }),
    ]
    expect(off).toEqual(plain)
    expect(on.results.slice(0, healthy.length)).toEqual(plain.results.slice(0, healthy.length))
    expect(on.files).toEqual(plain.files)
    expect([plain.kept, on.kept]).toEqual(["", "k\n"])
  })
}
