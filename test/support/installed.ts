import fs from "node:fs"
import path from "node:path"
import { afterAll, expect } from "bun:test"
import type { Build, Sandbox } from "../../scripts/sandbox/sandbox"
import { inOrder, startScriptedModel, type Script } from "../../scripts/sandbox/scripted-model"
import { sandboxFor } from "./builds"

/**
 * Returns a function that sets up a user's machine: a sandbox with `build` on PATH as `opencode`, and a config that
 * names one scripted model. The machines are removed after the file's tests.
 */
export function machines() {
  const cleanUps: (() => void)[] = []
  afterAll(() => cleanUps.splice(0).forEach((each) => each()))
  return async (build: Build, other?: Script["other"]) => {
    const box = sandboxFor(build)
    const script: Script = { reply: inOrder([]), other }
    const model = await startScriptedModel(script)
    cleanUps.push(
      () => model.close(),
      () => box.remove(),
    )
    fs.mkdirSync(path.join(box.root, "bin"))
    fs.symlinkSync(build.executable, path.join(box.root, "bin/opencode"))
    box.env.PATH = path.join(box.root, "bin") + path.delimiter + box.env.PATH
    box.configure({ baseURL: model.baseURL })
    return { box, model, script }
  }
}

/**
 * Starts OpenCode with its config as it stands, and expects one copy of toolmend to repair one call, once. That copy
 * must have its parsers too.
 */
export async function expectOneRepair({ box, script }: { box: Sandbox; script: Script }) {
  const broken = {
    name: "write",
    args: { content: "package (\n", [box.build.major === 1 ? "filePath" : "path"]: "a.go" },
  }
  script.reply = inOrder([{ calls: [{ name: "write", args: { fileContent: "hi", file_path: "a.txt" } }, broken] }])
  box.write({ "a.go": "package a\n" })
  const { stderr } = await box.prompt()
  const file = path.join(box.project, "a.txt")
  expect(fs.existsSync(file) && fs.readFileSync(file, "utf8"), stderr).toBe("hi")
  expect(box.log().match(/ (loaded|repaired|error)\b/g)).toEqual([" loaded", " repaired"])
  expect(box.log()).toContain("kind=syntax")
  return stderr
}
