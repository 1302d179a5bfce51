import { expect, test } from "bun:test"
import { patched, play } from "../support/builds"
import { eachTarget } from "../support/each-target"

// With the built-in plugins of patches 4 and 5 switched off, what is left is the work of patches 1 to 3.
const options = { repair: false, context: false }

eachTarget([patched.alone], (target) => {
  test("patches 1 and 2 explain an invalid call, and declare the path first", async () => {
    const write = (args: object) => ({ calls: [{ name: "write", args }] })
    const turns = [write({ fileContent: "secret", path: "a.txt" }), write({})]
    const { results, requests, files } = await play(target, { options, turns })

    expect(results[0]).toMatch(/called with invalid arguments: .*"filePath"\?.*"content"\?[^]*Please rewrite the input/)
    expect(results[0]).toContain('Received keys: "fileContent", "path"')
    expect(results[0]).not.toContain("secret")
    expect(results[1]).toContain("no arguments arrived")
    expect(files).toEqual({})

    const { parameters } = requests[0].tools!.find((tool) => tool.function.name === "write")!.function
    expect(Object.keys(parameters.properties!)).toEqual(["filePath", "content"])
    expect(parameters.required).toEqual(["filePath", "content"])
  })

  test.each([
    ["no limit compacts at 60,000 tokens", undefined, [59_000, 60_000], "ttst"],
    ["context: 0 never compacts", { context: 0, output: 0 }, [59_000, 500_000], "ttt"],
    ["a small window with output: 0 compacts once", { context: 16_000, output: 0 }, [9_000, 12_000], "ttst"],
  ])("patch 3: %s", async (_, limit, sizes, expected) => {
    const turns = sizes.map((promptTokens) => ({ calls: [{ name: "glob", args: { pattern: "*" } }], promptTokens }))
    const { requests } = await play(target, { options, turns, model: { limit } })
    // A request with tools is a turn, and one without asks for a summary.
    expect(requests.map((request) => (request.tools?.length ? "t" : "s")).join("")).toBe(expected)
  })
})
