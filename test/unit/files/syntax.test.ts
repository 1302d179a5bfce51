import { describe, expect, test } from "bun:test"
import path from "node:path"
import { Worker } from "node:worker_threads"
import { build, type PluginBuild } from "esbuild"
import { findNewSyntaxError } from "../../../plugin/features/files/syntax"
import { ParserThread } from "../../../plugin/features/files/syntax/thread"
import { PACK_MODULE, packAsSource } from "../../../scripts/install/pack-parsers"
import { BUNDLING } from "../../../scripts/install/bundling"
import { run, temporaryHomes } from "../../support/cli"
import { BROKEN, VALID } from "./syntax-samples"

const homeWith = temporaryHomes()

/** Fails if the check was skipped, which would look like a file with no error. */
const find = (file: string, before: string | undefined, after: string) =>
  findNewSyntaxError(file, before, after, (...logged) => {
    throw new Error(JSON.stringify(logged))
  })

describe("a change that breaks a file", () => {
  test.each(BROKEN)("%s: %j to %j", async (file, before, after, line) => {
    expect(await find(file, undefined, before)).toBeUndefined()
    expect(await find(file, before, after)).toMatchObject({ line })
    expect(await find(file, after, before)).toBeUndefined()
  })

  test("is found in a new file", async () => {
    expect(await find("a.py", undefined, "a = 1\nb = (\n")).toMatchObject({ line: 2 })
    expect(await find("a.c", undefined, "int a(void) {\n  if (b) {\n}\n")).toBeDefined()
  })

  test("is found on the same line with CRLF and a BOM", async () => {
    const saved = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`
    for (const [file, before, after, line] of BROKEN) {
      expect(await find(`C:\\my project\\${file}`, saved(before), saved(after)), file).toMatchObject({ line })
    }
  })

  test("is found among checks that start together", async () => {
    const found = await Promise.all(BROKEN.map(([file, before, after]) => find(file, before, after)))
    expect(found.map((error) => error?.line)).toEqual(BROKEN.map(([, , , line]) => line))
  })
})

test.each(VALID)("is no error in %s: %j", async (file, text) => {
  expect(await find(file, "\n", text)).toBeUndefined()
})

describe("a file that was broken", () => {
  const python = "def a(:\n    pass\n\n\ndef b():\n    pass\n\n\ndef c(:\n    pass\n"
  const script = "const a = 1\nconst b = 2\nconst c = 3\nconst d = (;\nconst e = 5\nconst f = [;\n"

  test.each([
    ["a.py", python, "def a(:", "def a():"],
    ["a.py", python, "def a(:", "def a(x:"],
    ["a.py", python, "def b():", "import os\n\n\ndef b():"],
    ["a.py", "x = [1,\n\ndef b():\n    pass\n", "pass", "return 1\n\n\ndef c():\n    return 2"],
    ["a.py", "print 'a'\n", "print", "print 'b'\nprint"],
    ["a.js", script, "(;", "4"],
    ["a.js", script, "const a", "\n\nconst a"],
    ["a.js", "let a: number = 1\n", "let", "let b: string\nlet"],
    ["a.json", '{"a": 1}\n{"a": 2}\n', '{"a": 2}', '{"a": 2}\n{"a": 3}'],
    ["a.go", "package a\n\nfunc a() {\n\tb()\n\nfunc c() {\n}\n", "c() {\n", "c() {\n\td()\n"],
    ["a.rb", "def a\n  1\n\ndef b\n  2\nend\n", "  2\nend", "  2\nend\n\ndef c\n  3\nend"],
  ])("may change if it gets no worse: %s %#", async (file, before, from, to) => {
    expect(await find(file, undefined, before)).toBeDefined()
    expect(await find(file, before, before.replace(from, to))).toBeUndefined()
  })

  test.each([
    ["a.py", python, "def b():", "def b()", 5],
    ["a.js", script, "a = 1", "a = )", 1],
    ["a.c", "int a = ;\n\nint b(void) {\n  return 1;\n}\n", "1;", "1", 4],
  ])("may not get another error: %s", async (file, before, from, to, line) => {
    expect(await find(file, before, before.replace(from, to))).toMatchObject({ line })
  })
})

describe("the parsers' thread", () => {
  const change = { language: "json", file: "a.json", before: "1", after: "2" } as const
  const workerThat = (body: string) => () =>
    new Worker(`const port = require("node:worker_threads").parentPort; ${body}`, { eval: true })
  const answers = workerThat(`port.on("message", () => port.postMessage({ error: { line: 7 } }))`)

  test.each([
    [
      "never finishes",
      workerThat(`port.on("message", () => { port.postMessage("parsing"); for (;;) Math.random() })`),
      "timeout",
    ],
    [
      "crashes",
      workerThat(`port.on("message", () => port.postMessage({ failure: "parser-failed" }))`),
      "parser-failed",
    ],
    ["is missing", workerThat(`require("no-such-parser")`), "no-parser"],
  ])("gives up on a parser that %s, and starts anew", async (_, failing, failure) => {
    const starts = [failing, answers]
    const thread = new ParserThread(() => starts.shift()!(), { loading: 60_000, parsing: 10 })
    expect(await thread.check(change)).toEqual({ failure } as never)
    expect(await thread.check(change)).toEqual({ error: { line: 7 } })
  })

  test("lets a change through, and logs it, when the parser overflows its stack", async () => {
    const logged: unknown[] = []
    const deep = `x = ${"[".repeat(200_000)}`
    expect(await findNewSyntaxError("a.js", "", deep, (...parts) => logged.push(parts))).toBeUndefined()
    expect(logged).toEqual([["syntax-skipped", { language: "javascript", reason: "parser-failed" }]])
    expect(await find("a.js", "", "x = [")).toBeDefined()
  })
})

test("the packed parsers find the same errors under Node, with no node_modules", async () => {
  const contents = `import { findNewSyntaxError } from "./${path.posix.dirname(PACK_MODULE)}"
    for (const [file, before, after] of ${JSON.stringify(BROKEN)})
      console.log((await findNewSyntaxError(file, before, after, console.log))?.line)`
  const setup = (bundler: PluginBuild) =>
    bundler.onLoad({ filter: /syntax.pack\.ts$/ }, () => ({ contents: packAsSource(), loader: "ts" }))
  const { outputFiles } = await build({
    ...BUNDLING,
    stdin: { contents, resolveDir: BUNDLING.absWorkingDir },
    format: "esm",
    plugins: [{ name: "pack", setup }],
  })
  const home = homeWith({ "check.mjs": outputFiles[0].text })
  const { stdout, stderr } = await run(Bun.which("node")!, [home.at("check.mjs")], home)
  expect(stdout, stderr).toBe(BROKEN.map(([, , , line]) => `${line}\n`).join(""))
})
