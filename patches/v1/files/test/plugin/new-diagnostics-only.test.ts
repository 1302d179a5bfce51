import { describe, expect } from "bun:test"
import path from "path"
import { Effect } from "effect"
import { LSP } from "@/lsp/lsp"
import { Plugin } from "@/plugin"
import { it } from "../fixture/built-in"
import { TestInstance } from "../fixture/fixture"

/** What the model is shown for an edit after which the file has these errors. */
const edit = Effect.fnUntraced(function* (messages: string[]) {
  const instance = yield* TestInstance
  const plugin = yield* Plugin.Service
  const filePath = path.join(instance.directory, "a.ts")
  const errors = messages.map((message, line) => ({
    severity: 1 as const,
    message,
    range: { start: { line, character: 0 }, end: { line, character: 1 } },
  }))
  const result = yield* plugin.trigger(
    "tool.execute.after",
    { tool: "edit", sessionID: "ses_1", callID: "call_1", args: { filePath } },
    {
      title: "a.ts",
      output: `Done.\n\nLSP errors detected in this file, please fix:\n${LSP.Diagnostic.report(filePath, errors)}`,
      metadata: { diagnostics: { [filePath]: errors } },
    },
  )
  return result.output
})

describe("new diagnostics only", () => {
  it.instance(
    "shows an error once, and counts it after that",
    Effect.gen(function* () {
      expect(yield* edit(["old fault"])).toContain("old fault")

      const output = yield* edit(["old fault", "new fault"])
      expect(output).toContain("new fault")
      expect(output).not.toContain("old fault")
      expect(output).toContain("(1 previously-seen LSP diagnostics omitted)")
    }),
  )
})
