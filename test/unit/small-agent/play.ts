import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { limitsFor, viewOf } from "../../../plugin/features/small-agent/file-view"
import { namedFiles } from "../../../plugin/features/small-agent/named-files"
import { replyToCalls } from "../../../plugin/features/small-agent/reply-to-calls"
import { Turn } from "../../../plugin/features/small-agent/turn"

export const block = (language: string, code: string) => `\`\`\`${language}\n${code.replace(/\n$/, "")}\n\`\`\`\n`

export function project(files: Record<string, string>) {
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-small-"))
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(directory, name)), { recursive: true })
    fs.writeFileSync(path.join(directory, name), text)
  }
  return { directory, [Symbol.dispose]: () => fs.rmSync(directory, { recursive: true }) }
}

/**
 * Gives a turn these replies until one of them makes calls. The result is the files that the calls would change,
 * or else the kind of the last problem, "read NAME", or "ends".
 */
export async function play(files: Record<string, string>, prompt: string, replies: string[]) {
  using workplace = project(files)
  const { directory } = workplace
  const turn = new Turn({ directory, pathKey: "path" }, prompt, await namedFiles(directory, prompt, []))
  for (const { name } of turn.named.filter(({ exists }) => exists)) {
    const lines = files[name].replace(/\n$/, "").split("\n")
    const result = lines.map((line, index) => `${index + 1}: ${line}`).join("\n")
    turn.views.set(name, viewOf(name, result, prompt, limitsFor(1)))
  }

  let problem = ""
  for (const reply of replies) {
    const outcome = replyToCalls(reply, false, turn)
    if ("problem" in outcome) {
      problem = outcome.problem.kind
      continue
    }
    const [first] = outcome.calls
    if (!first || first.name === "read") return first ? `read ${first.file}` : "ends"
    const changes = outcome.calls.map(({ file, arguments: text }) => {
      const { content, oldString, newString } = JSON.parse(text)
      if (content !== undefined) return [file, content]
      const parts = files[file].split(oldString)
      if (parts.length !== 2) throw new Error("An edit must match exactly once.")
      return [file, parts.join(newString)]
    })
    return Object.fromEntries(changes)
  }
  return problem
}
