import { posix, win32 } from "node:path"
import { expect, test } from "bun:test"
import { ancestors, managedConfigs } from "../../../scripts/install/locations"
import { cacheName, isWithin, localPath, specFor } from "../../../scripts/install/specs"
import { repository } from "../../support/builds"
import { run } from "../../support/cli"

const CONFIG = String.raw`C:\Users\A B\.config\opencode`

test.each([
  ["./toolmend-plugin", String.raw`${CONFIG}\toolmend-plugin`],
  [String.raw`..\x`, String.raw`C:\Users\A B\.config\x`],
  [String.raw`D:\src\toolmend`, String.raw`D:\src\toolmend`],
  ["d:/src/toolmend", String.raw`d:\src\toolmend`],
  [String.raw`\\nas\share\toolmend`, String.raw`\\nas\share\toolmend`],
  ["opencode-toolmend@1", undefined],
  ["git+file:///D:/src/toolmend", undefined],
])("on Windows the entry %s names %s", (spec, file) => {
  expect(localPath(spec, CONFIG, win32)).toBe(file!)
})

// Under Node, as the command runs: Bun reads a file URL only as its own system would.
test("on Windows a file URL names a drive or a share", async () => {
  const script = `
    const { localPath } = require("jiti").createJiti(process.cwd() + "/")("./scripts/install/specs.ts")
    JSON.stringify(process.argv.slice(1).map((url) => localPath(url, "C:", path.win32)))`
  const urls = ["file:///D:/my%20src/toolmend", "file://nas/share/toolmend", "file:///D:/a%2Fb"]
  const { stdout } = await run(Bun.which("node")!, ["--print", script, ...urls], { project: repository, env: {} })
  expect(JSON.parse(stdout)).toEqual([String.raw`D:\my src\toolmend`, String.raw`\\nas\share\toolmend`, null])
})

test("elsewhere, an entry from Windows is still a path, and a URL with a host is none", () => {
  expect(localPath("D:/src/toolmend", "/config", posix)).toEndWith("D:/src/toolmend")
  expect(localPath("file://nas/toolmend", "/config", posix)).toBeUndefined()
})

test.each([
  [String.raw`C:\work\.opencode\toolmend-plugin`, String.raw`C:\work`, "./.opencode/toolmend-plugin"],
  [String.raw`c:\WORK\.opencode\toolmend-plugin`, String.raw`C:\work\app`, "../.opencode/toolmend-plugin"],
  [String.raw`D:\work\toolmend`, String.raw`C:\work`, String.raw`D:\work\toolmend`],
  [String.raw`C:\work2\toolmend`, String.raw`C:\work`, String.raw`C:\work2\toolmend`],
])("on Windows %s gets an entry that leads back to it from %s", (target, directory, spec) => {
  expect(specFor(target, win32.join(directory, "opencode.json"), String.raw`C:\work`, win32)).toBe(spec)
  expect(win32.relative(localPath(spec, directory, win32)!, target)).toBe("")
})

test("the search for configs ends at a drive or a share", () => {
  expect(ancestors(String.raw`C:\a\b`, win32)).toEqual(["C:\\", "C:\\a", "C:\\a\\b"])
  expect(ancestors(String.raw`\\nas\share\a`, win32)).toEqual(["\\\\nas\\share\\", "\\\\nas\\share\\a"])
  expect(isWithin(String.raw`C:\Users\me`, "c:\\users", win32)).toBe(true)
  expect(isWithin(String.raw`C:\Users\..me`, "C:\\Users", win32)).toBe(true)
})

test("caches and managed configs are where each system has them", () => {
  expect(cacheName("git+file:///D:/x", win32)).toBe("git+file_///D_/x")
  expect(cacheName("git+file:///x", posix)).toBe("git+file:///x")
  expect(managedConfigs("win32", { ProgramData: "E:\\Data" })[0]).toBe("E:\\Data\\opencode\\opencode.json")
  expect(managedConfigs("darwin", {})[0]).toBe("/Library/Application Support/opencode/opencode.json")
})
