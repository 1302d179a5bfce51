import fs from "node:fs"
import path from "node:path"
import { inOrder, toolResults, type ChatRequest, type ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { installed, play, type Play, type Target } from "./builds"

const MAX_WARM_UPS = 20

export function write(filePath: string, content: string): ScriptedReply {
  return { calls: [{ name: "write", args: { filePath, content } }] }
}

export function edit(filePath: string, oldString: string, newString: string): ScriptedReply {
  return { calls: [{ name: "edit", args: { filePath, oldString, newString } }] }
}

export function patch(...sections: string[]): ScriptedReply {
  const patchText = ["*** Begin Patch", ...sections, "*** End Patch"].join("\n")
  return { calls: [{ name: "apply_patch", args: { patchText } }] }
}

/** A TypeScript module with one undeclared name on each line from the second. */
export function wrong(...names: string[]) {
  return ["export {}", ...names, ""].join("\n")
}

/** Plays `turns` once the real typescript-language-server answers, so that its start-up time cannot change the outcome. */
export async function playWithTypeScript(target: Target, { turns = [], ...settings }: Play) {
  const rest = inOrder(turns)
  const warmUp = (line: string) =>
    settings.modelID?.startsWith("gpt-") ? patch(`*** Add File: warm.ts\n+${line}`) : write("warm.ts", line)
  let warmUps = 0
  let warm = false
  function reply(request: ChatRequest) {
    if (warm) return rest(request)
    warm = ++warmUps > MAX_WARM_UPS || toolResults(request).some((result) => result.includes("ERROR"))
    return warmUp(warm ? "export {}" : `cold${warmUps}`)
  }
  const run = await play(target, (box) => {
    fs.mkdirSync(path.join(box.project, "node_modules"))
    fs.symlinkSync(path.join(installed, "typescript"), path.join(box.project, "node_modules/typescript"))
    const compilerOptions = { strict: true, lib: ["es5"], types: [] }
    // Type acquisition would go to the network.
    const initialization = { disableAutomaticTypingAcquisition: true }
    const lsp = { typescript: { command: ["typescript-language-server", "--stdio"], initialization } }
    return {
      timeoutMs: 180_000,
      ...settings,
      reply,
      files: { "tsconfig.json": JSON.stringify({ compilerOptions }), ...settings.files },
      config: { lsp, ...settings.config },
    }
  })
  return { ...run, results: run.results.slice(warmUps) }
}
