import { expect, test } from "bun:test"
import fs from "node:fs"
import { runPatch } from "../../../scripts/patch/command"
import { copyProject, eachTree, temporaryCheckouts } from "../../support/checkouts"

const checkoutOf = temporaryCheckouts()

/** An earlier series: other wording in a hunk, a carried file that has since gone, and a patch that has too. */
function olderProject() {
  const project = checkoutOf({})
  copyProject(project.root)
  const change = (name: string, edit: (text: string) => string) => project.write(name, edit(project.read(name)))
  change("patches/v1/0002-write-path-first.patch", (text) => text.replace("Keep this last", "An older remark"))
  change("plugin/features/context/default-limit.ts", (text) => `import "./old/helper"\n${text}`)
  project.write("plugin/features/context/old/helper.ts", "export {}\n")
  change("patches/v1/series", (text) => `${text}0099-retired.patch\n`)
  project.write("patches/v1/0099-retired.patch", "Subject: s\nAdds: packages/opencode/src/retired.ts\n")
  project.write("patches/v1/files/src/retired.ts", "export {}\n")
  return project.root
}

eachTree((files) => {
  function withOlderSeries() {
    const tree = checkoutOf(files)
    const project = olderProject()
    runPatch(["apply", tree.root], project)
    fs.rmSync(`${project}/patches`, { recursive: true })
    return tree
  }

  test("a newer series upgrades an older one", () => {
    const [tree, fresh] = [withOlderSeries(), checkoutOf(files)]
    expect(tree.source("src/toolmend/features/context/old/helper.ts")).toBe("export {}\n")
    expect(tree.patch("status")).toMatch(
      /0001\S+ +applied\n +0002\S+ +outdated[^]*0005\S+ +outdated[^]*0099\S+ +retired/,
    )
    expect(tree.patch("apply")).toMatch(/0002\S+ +upgraded[^]*0099\S+ +reverted/)
    fresh.patch("apply")
    expect(tree.snapshot()).toEqual(fresh.snapshot())
    expect(tree.entries()).toEqual(fresh.entries())
  })

  test("an older series is reverted exactly", () => {
    const tree = withOlderSeries()
    tree.patch("revert")
    expect(tree.snapshot()).toEqual(files)
  })

  test("an upgrade keeps the user's later edits", () => {
    const [tree, fresh] = [withOlderSeries(), checkoutOf(files)]
    for (const each of [tree, fresh]) each.edit("src/tool/write.ts", (text) => `// mine\n${text}`)
    for (const each of [tree, fresh]) each.patch("apply")
    expect(tree.snapshot()).toEqual(fresh.snapshot())
  })

  test("an upgrade refuses to overwrite an edited file of ours", () => {
    const tree = withOlderSeries()
    tree.edit("src/toolmend/features/context/default-limit.ts", (text) => `// mine\n${text}`)
    const before = tree.snapshot()
    expect(() => tree.patch("apply")).toThrow("default-limit.ts has later edits")
    expect(tree.snapshot()).toEqual(before)
  })
})
