import { afterAll, expect, test } from "bun:test"
import { execFileSync } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { restoreEndings } from "../../../plugin/features/files/disk"
import { filesNamed } from "../../../plugin/runtime/find-files"
import { readText } from "../../../plugin/runtime/disk"
import { FileGuard } from "../../../plugin/features/files/guard"
import { createRuntime } from "../../../plugin/runtime/runtime"
import { Pipeline } from "../../../plugin/pipeline/pipeline"

const root = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend files "))
afterAll(() => fs.rmSync(root, { recursive: true }))

function put(name: string, content: string | Buffer = "") {
  const file = path.join(root, name)
  fs.mkdirSync(path.dirname(file), { recursive: true })
  fs.writeFileSync(file, content)
  return file
}

test("only UTF-8 text of up to 16 MiB is read", () => {
  const contents = ["\uFEFFa\uFFFD", "a\0", Buffer.from("caf\xe9", "latin1"), "x".repeat(2 ** 24 + 1)]
  expect(contents.map((content) => readText(put("read.txt", content)))).toEqual([
    "a\uFFFD",
    undefined,
    undefined,
    undefined,
  ])
  expect(readText(root)).toBeUndefined()
})

test("line endings are restored only where nothing else differs", () => {
  const [same, formatted] = [put("same.txt", "\uFEFFa\r\nb\r\n"), put("formatted.txt", "A\r\nb\r\n")]
  for (const file of [same, formatted]) restoreEndings(file, "a\r\nb\n")
  expect([same, formatted].map((file) => fs.readFileSync(file, "utf8"))).toEqual(["\uFEFFa\r\nb\n", "A\r\nb\r\n"])
})

test("a search by name takes the name literally, and follows the ignore rules of a repository", async () => {
  const project = path.join(root, "project")
  for (const name of ["a/[id].ts", "a/i.ts", "b/[ID].ts", "node_modules/[id].ts"]) put(`project/${name}`)
  const found = async () =>
    (await filesNamed(project, "[id].ts")).map((file) => path.relative(project, file).split(path.sep)[0]).sort()
  expect(await found()).toEqual(["a", "b"])
  put("project/.gitignore", "b\nnode_modules\n")
  execFileSync("git", ["init", "--quiet"], { cwd: project })
  expect(await found()).toEqual(["a"])
})

test("a call goes on as it came when the guard itself fails", async () => {
  const lines: unknown[] = []
  const runtime = createRuntime(
    { log: true } as any,
    () => {},
    (...line) => lines.push(line),
  )
  const guard = new FileGuard(runtime, { pathKey: "path", resolve: (given: string) => given } as any)
  const args = { path: put("kept.txt", "a\n"), content: "" }
  const rules = () => Promise.reject(new TypeError("no rules"))
  expect(await guard.admit(new Pipeline().call("s", "c", "write"), args, rules)).toBeUndefined()
  expect(lines).toEqual([["error", { where: "files", type: "TypeError" }]])
})
