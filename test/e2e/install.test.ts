import fs from "node:fs"
import path from "node:path"
import { expect, test } from "bun:test"
import { markSdkInstalled } from "../../scripts/sandbox/sandbox"
import { repository, withPlugin } from "../support/builds"
import { toolmend } from "../support/cli"
import { eachTarget } from "../support/each-target"
import { expectOneRepair, machines } from "../support/installed"

const machineWith = machines()

eachTarget([withPlugin.v1, withPlugin.v2], (target) => {
  test("install loads the plugin after the user's own, and uninstall gives the config back", async () => {
    const machine = await machineWith(target)
    const { box, model } = machine
    const neighbour = path.join(box.root, "neighbour")
    const mark = `fs.appendFileSync(${JSON.stringify(path.join(box.dataDirectory, "plugin-schema-fix.log"))}, "first\\n")`
    const source = `import fs from "node:fs"
      export default { id: "neighbour", server: async () => (${mark}, {}), setup: async (host) => host.tool && ${mark} }`
    box.write({ "package.json": '{"type": "module", "main": "index.js"}', "index.js": source }, neighbour)
    box.configure({ baseURL: model.baseURL, plugins: [{ spec: neighbour }] })
    const config = path.join(box.configDirectory, "opencode.json")
    const original = `// mine\n${fs.readFileSync(config, "utf8")}`.replaceAll("\n", "\r\n")
    box.write({ "opencode.json": original, "opencode.jsonc": "{}" }, box.configDirectory)

    expect((await toolmend(box, "install")).code).toBe(0)
    await expectOneRepair(machine)
    expect(box.log()).toStartWith("first\n")
    await toolmend(box, "uninstall")
    expect(fs.readFileSync(config, "utf8")).toBe(original)
  })

  test("the package and a drop-in, loaded together, act as one [full]", async () => {
    const machine = await machineWith(target)
    const { box, model } = machine
    box.configure({ baseURL: model.baseURL, plugins: [{ spec: repository, options: { noSuchOption: 1 } }] })
    await toolmend(box, "bundle", path.join(box.configDirectory, "plugins/"))
    await expectOneRepair(machine)
    // On 1.x the copy with options leads. 2.x loads only the first plugin with an id, which is the drop-in.
    expect(box.log().includes("bad-options")).toBe(target.major === 1)
  })
})

eachTarget(Object.values(withPlugin), (target) => {
  test("the drop-in works alone, offline, with options from toolmend.json [full]", async () => {
    const machine = await machineWith(target)
    const { box } = machine
    markSdkInstalled(path.join(box.project, ".opencode"))
    box.write({ ".opencode/toolmend.json": '{ "noSuchOption": true }' })
    expect((await toolmend(box, "install", "--project", "--drop-in")).code).toBe(0)
    await expectOneRepair(machine)
    expect(box.log()).toContain("bad-options noSuchOption count=1")
  })
})
