import { beforeAll, describe, expect, test } from "bun:test"
import path from "node:path"
import type { Sandbox } from "../../scripts/sandbox/sandbox"
import { textOf, toolResults, type ChatRequest, type ScriptedReply } from "../../scripts/sandbox/scripted-model"
import { allTargets, play, stock, type Play, type Target } from "../support/builds"
import { eachTarget } from "../support/each-target"
import { broken, digest, numbered, spillFileOf, toyLanguageServer } from "../support/toy-language"
import { edit, patch, playWithTypeScript, write, wrong } from "../support/typescript-session"

const targets = allTargets.filter(({ major }) => major === 1)
const five = wrong("a", "b", "c", "d", "e")
const fifty = wrong(...numbered("old", 50))
const unknown = (line: number, name: string) => `${line} Cannot find name '${name}'.`
const readSpill = (request: ChatRequest): ScriptedReply => ({
  calls: [{ name: "read", args: { filePath: spillFileOf(toolResults(request).at(-1) ?? "") } }],
})

test("stock OpenCode repeats old errors and hides the new one", async () => {
  const { results } = await playWithTypeScript(stock.v1, {
    turns: [write("a.ts", fifty), edit("a.ts", "old49\n", "old49\nfresh\n")],
  })
  expect(digest(results[1]).shown).toEqual(digest(results[0]).shown)
  expect(results[1]).toEndWith("... and 31 more\n</diagnostics>")
})

eachTarget(targets, (target) => {
  describe("typescript-language-server, with write and edit", () => {
    const nested = 'const inner = { a: { b: "x" } }\nexport const outer: { a: { b: "</diagnostics>" } } = inner\n'
    const steps = {
      first: write("five.ts", five),
      second: edit("five.ts", "a\nb\n", "f\n"),
      fixed: write("five.ts", wrong("c", "d", "e")),
      brokenAgain: edit("five.ts", "c\n", "f\nc\n"),
      many: edit("fifty.ts", "old49\n", "old49\nlast\n"),
      spill: readSpill,
      twin: edit("fifty.ts", "old40\n", "old40\nold2\n"),
      multiLine: write("nested.ts", nested),
      crlf: edit("crlf.ts", "two", "three"),
      crlfTwin: edit("crlf.ts", "export {}", "export {}\nthree"),
    }
    let result: Record<keyof typeof steps, string>

    beforeAll(async () => {
      const { results } = await playWithTypeScript(target, {
        files: { "fifty.ts": fifty, "crlf.ts": wrong("one", "two").replaceAll("\n", "\r\n") },
        options: { cap: 2 },
        config: { permission: { external_directory: "deny" } },
        turns: Object.values(steps),
      })
      result = Object.fromEntries(Object.keys(steps).map((name, index) => [name, results[index]])) as typeof result
    }, 200_000)

    test("shows two of five and spills three, then shows the one new error and omits three", () => {
      expect(digest(result.first)).toMatchObject({ shown: [unknown(2, "a"), unknown(3, "b")], spilled: 3 })
      expect(result.second).toMatch(
        /^Edit applied successfully\.\n\nLSP errors detected in this file, please fix:\n<diagnostics file=".*five\.ts">\nERROR \[2:1\] Cannot find name 'f'\.\n<\/diagnostics>\n\(3 previously-seen LSP diagnostics omitted\)$/,
      )
    })

    test("shows an error again after it was fixed", () => {
      expect(digest(result.fixed).shown).toEqual([])
      expect(digest(result.brokenAgain).shown).toEqual([unknown(2, "f")])
    })

    test("leads with the edited line, and spills the rest where the model may read them", () => {
      expect(digest(result.many)).toMatchObject({ shown: [unknown(52, "last"), unknown(2, "old0")], spilled: 49 })
      expect(result.spill.match(/ERROR \[/g)).toHaveLength(51)
    })

    test("shows the new twin of an old error", () => {
      expect(digest(result.twin)).toEqual({ shown: [unknown(43, "old2")], spilled: 0, omitted: 51 })
      expect(digest(result.crlfTwin)).toEqual({ shown: [unknown(2, "three")], spilled: 0, omitted: 2 })
    })

    test("keeps whole a message of several lines that holds the block's own markup", () => {
      expect(result.multiLine).toMatch(
        /ERROR \[2:14\] Type .*<\/diagnostics>.*\n\s+The types of .*\n\s+Type 'string'.*\n<\/diagnostics>\n\(\d+ prev/,
      )
    })
  })

  test("typescript-language-server, with apply_patch's adds, moves and deletes [full]", async () => {
    const add = (name: string, text: string) => `*** Add File: ${name}\n${text.trimEnd().replace(/^/gm, "+")}`
    const { results, stdout } = await playWithTypeScript(target, {
      modelID: "gpt-5",
      turns: [
        patch(add("a.ts", five), add("b.ts", wrong("z"))),
        patch("*** Update File: a.ts\n*** Move to: moved.ts\n@@\n e\n+f", "*** Delete File: b.ts"),
        patch(add("b.ts", wrong("z"))),
      ],
    })
    expect(results.map(digest)).toEqual([
      { shown: [unknown(2, "a"), unknown(3, "b"), unknown(4, "c")], spilled: 3, omitted: 0 },
      { shown: [unknown(7, "f")], spilled: 0, omitted: 5 },
      { shown: [unknown(2, "z")], spilled: 0, omitted: 0 },
    ])
    expect(results[1]).toContain("M moved.ts\nD b.ts\n\nLSP errors detected in moved.ts, please fix:")
    const titles = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).part?.state?.title)
    expect(titles).toContain(results[1])
  }, 200_000)

  test("a cold server, a formatter, parallel edits, truncation and another plugin's text", async () => {
    const old = broken(...numbered("e", 30))
    const parallel = [edit("a.toy", "bad(e0)", "one\ntwo\nbad(e0)"), edit("a.toy", "bad(e29)", "bad(e29)\nbad(z)")]
    const indent =
      "const f = process.argv[1]; fs.writeFileSync(f, fs.readFileSync(f, 'utf8').replace(/^ *(?=.)/gm, '  '))"
    const { results, files } = await playWithToyLanguage(target, ({ project }) => ({
      files: {
        "a.toy": `still starting\n${old}`,
        "other-plugin.js":
          'export default async () => ({ "tool.execute.after": async (_, result) => { result.output += "\\nNote." } })',
      },
      plugins: [{ spec: path.join(project, "other-plugin.js") }],
      config: {
        tool_output: { max_lines: 12 },
        formatter: { toy: { command: ["node", "-e", indent, "$FILE"], extensions: [".toy"] } },
      },
      turns: [
        edit("a.toy", "still starting", "still starting up"),
        edit("a.toy", "still starting up", "ready"),
        { calls: parallel.flatMap(({ calls = [] }) => calls) },
        write("a.toy", `${broken("y")}one\ntwo\n${old}${broken("z")}`),
      ],
    }))
    expect(files["a.toy"]).toStartWith("  bad(y)\n  one")
    expect(results[0]).toBe("Edit applied successfully.\nNote.")
    expect(digest(results[1])).toEqual({ shown: ["2 e0", "3 e1", "4 e2"], spilled: 27, omitted: 0 })
    expect(results[2] + results[3]).toContain("Unknown z")
    expect(digest(results[4]).shown[0]).toBe("1 y")
    expect(digest(results[4]).omitted).toBeGreaterThanOrEqual(30)
    for (const result of results)
      expect([result.includes("truncated"), result.includes("\nNote.")]).toEqual([false, true])
  })

  test("a subagent starts fresh, and so does a compacted session", async () => {
    const touch = (mark: string) => write("a.toy", broken("a") + mark)
    const task = { name: "task", args: { description: "fix", prompt: "fix it", subagent_type: "general" } }
    const { requests } = await playWithToyLanguage(target, () => ({
      model: { limit: { context: 100_000, output: 4000 } },
      turns: [
        touch("1"),
        { calls: [task] },
        touch("2"),
        { text: "The subagent is done." },
        // The file guard stops a write over the subagent's change until the file has been read.
        { calls: [{ name: "read", args: { filePath: "a.toy" } }] },
        touch("3"),
        { calls: [{ name: "glob", args: { pattern: "*.toy" } }], promptTokens: 99_000 },
        touch("4"),
      ],
    }))
    const lastMessages = requests.map(({ messages }) => textOf(messages[messages.length - 1]))
    const writes = lastMessages.filter((text) => text.startsWith("Wrote file"))
    expect(writes.map((text) => digest(text).shown)).toEqual([["1 a"], ["1 a"], [], ["1 a"]])
  })
})

function playWithToyLanguage(target: Target, scenario: (box: Sandbox) => Play) {
  return play(target, (box) => {
    const settings = scenario(box)
    return { ...settings, config: { lsp: toyLanguageServer, ...settings.config } }
  })
}
