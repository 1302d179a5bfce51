// These tests reach npm's configured registry, for toolmend's dependencies.
import { execFileSync } from "node:child_process"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { pathToFileURL } from "node:url"
import { afterAll, beforeAll, expect, test } from "bun:test"
import manifest from "../../package.json"
import type { Sandbox } from "../../scripts/sandbox/sandbox"
import { repository, withPlugin } from "../support/builds"
import { run, toolmend } from "../support/cli"
import { eachTarget } from "../support/each-target"
import { expectOneRepair, machines } from "../support/installed"
import { standIn } from "../support/stand-in"

const machineWith = machines()
const sh = (cwd: string, program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim()

let scratch: string
let tarball: string
let gitURL: string
let npmSettings: Record<string, string>

beforeAll(() => {
  scratch = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend-"))
  // A repository of the working tree, committed or not, under a name that does not give it away.
  const source = path.join(scratch, "source")
  for (const name of [...manifest.files, "package.json", "package-lock.json", "LICENSE"]) {
    fs.cpSync(path.join(repository, name), path.join(source, name), { recursive: true })
  }
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgSign=false"]
  sh(source, "git", "init")
  sh(source, "git", "add", ".")
  sh(source, "git", ...author, "commit", "--message", "snapshot")
  gitURL = `git+${pathToFileURL(source).href}`
  tarball = path.join(scratch, sh(repository, "npm", "pack", "--silent", "--pack-destination", scratch))

  const inherited = Object.entries(process.env).filter(([name]) => /_proxy$|^NODE_EXTRA_CA_CERTS$/i.test(name))
  const own = ["registry", "userconfig", "cache"].map((key) => [
    `npm_config_${key}`,
    sh(scratch, "npm", "config", "get", key),
  ])
  const off = ["offline", "audit", "fund", "update_notifier"].map((key) => [`npm_config_${key}`, "false"])
  npmSettings = Object.fromEntries([...inherited, ...own, ...off])
}, 120_000)

afterAll(() => fs.rmSync(scratch, { recursive: true }))

async function succeed({ project, env }: Sandbox, program: string, ...args: string[]) {
  const { code, stdout, stderr } = await run(program, args, { project, env: { ...env, ...npmSettings } })
  expect(code, stdout + stderr).toBe(0)
  return stdout
}

async function expectPatchesApply(box: Sandbox, command: string) {
  const checkout = path.join(box.root, "checkout")
  box.write(standIn, checkout)
  await succeed(box, command, "patch", "apply", checkout)
  const write = "packages/opencode/src/tool/write.ts"
  expect(fs.readFileSync(path.join(checkout, write), "utf8")).toMatch(/filePath:[^]*content:/)
  expect(standIn[write]).not.toMatch(/filePath:[^]*content:/)
}

test("the manifest has no script that would make a git install build, and the lockfile names no registry", () => {
  const building = /^(build|prepack|prepare|(pre|post)?install)$/
  expect(Object.keys(manifest.scripts).filter((name) => building.test(name))).toEqual([])
  expect(fs.readFileSync(path.join(repository, "package-lock.json"), "utf8")).not.toContain('"resolved"')
})

eachTarget([withPlugin.v1, withPlugin.v2], (target) => {
  test("from the tarball, as a project's dependency", async () => {
    const machine = await machineWith(target)
    const { box } = machine
    box.write({ "package.json": "{}" })
    await succeed(box, "npm", "install", tarball)
    await succeed(box, "npm", "exec", "--no", "--", "toolmend", "install", "--project")
    expect(fs.readFileSync(path.join(box.project, "opencode.json"), "utf8")).toContain(
      '"./node_modules/opencode-toolmend"',
    )
    await expectOneRepair(machine)
    await expectPatchesApply(box, path.join(box.project, "node_modules/.bin/toolmend"))
    const schemaTitle = 'require("opencode-toolmend/options.schema.json").title'
    expect(await succeed(box, "node", "--print", schemaTitle)).toBe("toolmend options\n")
  })

  test("from a git URL, as a global command", async () => {
    const machine = await machineWith(target)
    const prefix = path.join(machine.box.root, "npm prefix")
    await succeed(machine.box, "npm", "install", "--global", "--prefix", prefix, gitURL)
    await succeed(machine.box, path.join(prefix, "bin/toolmend"), "install")
    await expectOneRepair(machine)
    await expectPatchesApply(machine.box, path.join(prefix, "bin/toolmend"))
  })

  test("from a git URL, by OpenCode's own command", async () => {
    const machine = await machineWith(target)
    const { box } = machine
    await succeed(box, target.executable, "plugin", ...(target.major === 1 ? [gitURL, "-g"] : ["add", gitURL]))
    Object.assign(box.env, npmSettings)
    await expectOneRepair(machine)

    // Only OpenCode's cache now tells whose entry it is.
    const source = path.join(scratch, "source")
    fs.renameSync(source, `${source}.away`)
    try {
      const { stdout } = await toolmend(box, "doctor", "--json")
      expect(JSON.parse(stdout).active.plugin, stdout).toBe(true)
      await toolmend(box, "uninstall")
    } finally {
      fs.renameSync(`${source}.away`, source)
    }
    expect(fs.readFileSync(path.join(box.configDirectory, "opencode.json"), "utf8")).not.toContain(gitURL)
  })
})

test("run once by npx, it leaves a plugin that outlives npx's cache", async () => {
  const machine = await machineWith(withPlugin.v1)
  const cache = path.join(machine.box.root, "npm-cache")
  const npx = ["exec", "--yes", "--cache", cache, "--package", tarball, "--"]
  expect(await succeed(machine.box, "npm", ...npx, "toolmend", "install")).toContain("temporary cache")
  fs.rmSync(cache, { recursive: true })
  await expectOneRepair(machine)
})
