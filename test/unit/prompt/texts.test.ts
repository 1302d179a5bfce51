import { describe, expect, test } from "bun:test"
import { originalityCheck } from "../../../plugin/features/prompt/authorship"
import { shortCatalog, withoutIntroduction } from "../../../plugin/features/prompt/system"
import { withShortTools } from "../../../plugin/features/prompt/tools"
import { CATALOG_INTRODUCTION, SYSTEM_PROMPT, TOOL_WORDING } from "../../../plugin/features/prompt/wording"
import { shortSystemText } from "../../../plugin/hosts/v1/prompt"

const [always, never] = [() => true, () => false]

describe("the system text of 1.x", () => {
  const environment = (day: string) => `Model local/m\nAbout the machine:\n<env>\n  Date: ${day}\n</env>`
  const [today, firstDay] = ["Sat Jan 02 2027", "Fri Jan 01 2027"]
  const rules = `\nMy rules cost $& and quote a request:\n${environment(today)}\n`
  const facts = { agentPrompt: "", providerID: "local", day: firstDay }

  test("loses the long prompt and keeps its first date, and all that follows stays", () => {
    const text = `A long prompt.\n${environment(today)}${rules}`
    expect(shortSystemText(text, facts, always)).toBe(SYSTEM_PROMPT + environment(firstDay) + rules)
  })

  test("keeps an agent's prompt, even one that quotes an environment", () => {
    const agentPrompt = `Be brief.\n${environment(today)}`
    const short = shortSystemText(`${agentPrompt}\n${environment(today)}`, { ...facts, agentPrompt }, always)
    expect(short).toBe(`${agentPrompt}\n${environment(firstDay)}`)
  })

  test("keeps a prompt that another plugin may have changed", () => {
    expect(shortSystemText(`Edited.\n${environment(today)}`, facts, never)).toBe(`Edited.\n${environment(firstDay)}`)
  })

  test.each([
    ["no environment", "Only a prompt.", facts],
    ["an environment that names no model", "A prompt.\nOne.\nTwo.\n<env>\n  A: b\n</env>", facts],
    ["another start than the agent's prompt", `Other.\n${environment(today)}`, { ...facts, agentPrompt: "Mine." }],
  ])("is left alone with %s", (_, text, given) => expect(shortSystemText(text, given, always)).toBe(text))
})

describe("the catalog of 2.x", () => {
  const entry = (path: string) =>
    `  - tools.${path}({\n  /** Which. */\n  id: string,\n}): Promise<{\n  a: 1,\n}> // Does it.`
  const [before, after] = ["db", "tracker"].map((name) => `- ${name} (1 tool) // Mine.\n${entry(`${name}.models`)}`)
  const own = ["models", "added", "worktree_list"].map((name) => entry(`opencode.${name}`))
  const catalog = ["# Heading\n\nProse.\n", before, "- opencode (3 tools) // Its own.", ...own, after].join("\n")

  test("only names OpenCode's own tools, and keeps every other entry", () => {
    const names = "- opencode (3 tools): tools.opencode.models, .worktree_list"
    expect(shortCatalog(catalog, always)).toBe(CATALOG_INTRODUCTION + [before, names, own[1], after].join("\n"))
  })

  test("is left alone in doubt, or in an unknown form", () => {
    expect(shortCatalog(catalog, never)).toBe(catalog)
    expect(shortCatalog("No tools.", always)).toBe("No tools.")
    expect(withoutIntroduction("env", "Prose only.", always)).toBe("Prose only.")
  })
})

describe("a tool", () => {
  const parameters = {
    $schema: "a dialect",
    type: "object",
    properties: {
      command: { type: "string", description: "Long." },
      timeout: { type: "integer", exclusiveMinimum: 0, maximum: Number.MAX_SAFE_INTEGER, description: "Long." },
      novel: { type: "integer", maximum: 9, description: "From a later release." },
    },
    required: ["command"],
  }
  const own = "Runs things.\nShell: zsh\nScratch is `/var/my temp/opencode`.\n"
  const shorten = (description: string, isOriginal = always, name = "bash") => {
    const body = { messages: [], tools: [{ function: { name, description, parameters } }] }
    return withShortTools(body, new Map([[name, own]]), isOriginal).tools![0].function!
  }

  test("keeps its parameters, their limits, and the descriptions of those that we do not know", () => {
    expect(shorten(own).parameters).toEqual({
      type: "object",
      properties: {
        command: { type: "string" },
        timeout: { type: "integer", exclusiveMinimum: 0, description: "Milliseconds" },
        novel: parameters.properties.novel,
      },
      required: ["command"],
    })
  })

  test("keeps what its description says of this machine, and what was added around it", () => {
    const short = `${TOOL_WORDING.get("bash")!.description} The shell is zsh. Put temporary files in /var/my temp/opencode.`
    expect(shorten(`First. ${own}Costs $&.\n`).description).toBe(`First. ${short}\nCosts $&.\n`)
  })

  test("is left alone if it was rewritten, is in doubt, or has no short wording", () => {
    for (const tool of [shorten("Rewritten."), shorten(own, never), shorten(own, always, "lsp")])
      expect(tool.parameters).toBe(parameters)
  })
})

test("beside other plugins an unknown text is not taken for OpenCode's, and is logged once without its words", () => {
  const logged: unknown[] = []
  const log = (...line) => void logged.push(line)
  expect(originalityCheck(never, log)("system", "Any text.")).toBe(true)
  const isOriginal = originalityCheck(always, log)
  expect([isOriginal("system", "Any text."), isOriginal("system", "Another.")]).toEqual([false, false])
  expect(logged).toEqual([["prompt-kept", { part: "system", checksum: expect.stringMatching(/^[0-9a-f]{8}$/) }]])
})
