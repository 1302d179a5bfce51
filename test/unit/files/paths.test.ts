import { describe, expect, test } from "bun:test"
import path from "node:path"
import { checkPath, findStrayPath } from "../../../plugin/features/files/check-path"
import type { Project, Purpose } from "../../../plugin/features/files/paths/project"
import { Permissions, type PermissionRule } from "../../../plugin/features/files/permissions"

const INSIDE = [
  "README.md",
  "package.json",
  "src/cart.py",
  "src/store/db.ts",
  "src/a/index.ts",
  "src/b/index.ts",
  "docs/v2说明.md",
  "文档2/a.md",
  "docs/café.md".normalize("NFD"),
  "conf/keys.secret",
  "conf/db.ts.secret",
  "nginx.conf",
  "bin/run",
]
const OUTSIDE = ["home/ann/work/other/lib/x.ts", "home/ann/.config/tool/x", "etc/hosts", "tmp/x", "bin/sh"]

type Row = [purpose: Purpose, given: string, outcome: "unchanged" | "repaired" | "refused", ...names: string[]]

// `~` stands for the directory that holds the project, which is called shop.
const ROWS: Row[] = [
  ["read", "/home/user/project/src/store/db.ts", "repaired", "src/store/db.ts"],
  ["read", "/workspace/package.json", "repaired", "package.json"],
  ["read", "/path/to/src/a/index.ts", "repaired", "src/a/index.ts"],
  ["read", "/src/cart.py", "repaired", "src/cart.py"],
  ["read", "/bin/run", "repaired", "bin/run"],
  ["read", "/README.md", "repaired", "README.md"],
  ["read", "~/shpo/src/cart.py", "repaired", "src/cart.py"],
  ["read", "/home/anne/work/shop/src/cart.py", "repaired", "src/cart.py"],
  ["read", "/home/ann/shop/src/cart.py", "repaired", "src/cart.py"],
  ["read", "~/src/cart.py", "repaired", "src/cart.py"],
  ["read", "../README.md", "unchanged"],
  ["read", "~/shop/shop/src/cart.py", "repaired", "src/cart.py"],
  ["read", "home/ann/work/shop/src/b/index.ts", "repaired", "src/b/index.ts"],
  ["read", "store\\db.ts", "repaired", "src/store/db.ts"],
  ["read", "D:\\code\\shop\\src\\cart.py", "repaired", "src/cart.py"],
  ["read", ' "src/cart.py"\n', "repaired", "src/cart.py"],
  ["read", "docs/v2 说明.md", "repaired", "docs/v2说明.md"],
  ["read", "/app/docs/v2 说明.md", "repaired", "docs/v2说明.md"],
  ["read", "docs/café.md", "repaired", "docs/café.md".normalize("NFD")],
  ["read", "lib/a/index.ts", "refused", "src/a/index.ts"],
  ["read", "/nowhere/lib/db.ts", "refused", "src/store/db.ts"],
  ["read", "index.ts", "refused", "src/a/index.ts", "src/b/index.ts"],
  ["read", "src/c/index.ts", "refused", "src/a/index.ts", "src/b/index.ts"],
  ["read", "~/shopx/src/none.py", "refused", ""],
  ["read", "src/none.py", "unchanged"],
  ["read", "keys.secret", "unchanged"],
  ["read", "/etc/nginx/nginx.conf", "unchanged"],
  ["read", "/tmp/README.md", "unchanged"],
  ["read", "~/other/src/cart.py", "unchanged"],
  ["read", "/home/ann/.config/shop/package.json", "unchanged"],
  ["read", "/nowhere/none.txt", "unchanged"],
  ["read", "db.ts", "repaired", "src/store/db.ts"],
  ["read", "a/index.ts", "repaired", "src/a/index.ts"],
  ["read", "/workspace/store/db.ts", "repaired", "src/store/db.ts"],
  ["read", "/Users/bob/code/thing/src/cart.py", "repaired", "src/cart.py"],
  ["read", "src/db.ts", "refused", "src/store/db.ts"],
  ["read", "node_modules/react/package.json", "refused", "package.json"],
  ["read", "/home/user/project/node_modules/react/package.json", "refused", "package.json"],
  ["read", "/home/user/project/node_modules/shop/package.json", "refused", "package.json"],
  ["read", "/workspace/vendor/x/src/cart.py", "refused", "src/cart.py"],
  ["read", "~/shopx/web/package.json", "refused", "package.json"],
  ["edit", "/home/user/project/src/cart.py", "repaired", "src/cart.py"],
  ["edit", "/workspace/repo/package.json", "repaired", "package.json"],
  ["edit", "/Users/bob/thing/src/cart.py", "repaired", "src/cart.py"],
  ["edit", "/src/cart.py", "repaired", "src/cart.py"],
  ["edit", "~/shpo/README.md", "repaired", "README.md"],
  ["edit", "shop/src/cart.py", "repaired", "src/cart.py"],
  ["edit", "docs/café.md", "repaired", "docs/café.md".normalize("NFD")],
  ["edit", "docs/v2 说明.md", "refused", "docs/v2说明.md"],
  ["edit", "readme.md", "refused", "README.md"],
  ["edit", "db.ts", "refused", "src/store/db.ts"],
  ["edit", "src/web/package.json", "refused", "package.json"],
  ["edit", "/src/web/package.json", "refused", "package.json"],
  ["edit", "/web/package.json", "refused", "package.json"],
  ["edit", "/app/web/package.json", "refused", "package.json"],
  ["edit", "/nowhere/src/app/package.json", "refused", "package.json"],
  ["edit", "/home/user/lib/package.json", "refused", "package.json"],
  ["edit", "/Users/bob/thing/web/src/cart.py", "refused", "src/cart.py"],
  ["edit", "/tmp/backup/src/cart.py", "refused", "src/cart.py"],
  ["edit", "~/shop-admin/src/cart.py", "refused", "src/cart.py"],
  ["edit", "~/src/cart.py", "refused", "src/cart.py"],
  ["search", "/src", "repaired", "src"],
  ["search", "/home/user/project/src/store", "repaired", "src/store"],
  ["search", "~/shopx", "repaired", ""],
  ["search", "/workspace", "repaired", ""],
  ["search", "store", "unchanged"],
  ["create", "/src/cart.py", "refused", "src/cart.py"],
  ["create", "/bin/stop", "refused", "bin/stop"],
  ["create", "/tests/new.py", "refused", "tests/new.py"],
  ["create", "/home/user/thing/new.py", "refused", "new.py"],
  ["create", "~/src/cart.py", "refused", "src/cart.py"],
  ["create", "~/src/new.py", "unchanged"],
  ["create", "/src/new.py", "refused", "src/new.py"],
  ["create", "/home/user/project/new.py", "refused", "new.py"],
  ["create", "/home/user/project/lib/new.py", "refused", "lib/new.py"],
  ["create", "/home/user/thing/README.md", "refused", "README.md"],
  ["create", "~/shopx/lib/new.py", "refused", "lib/new.py"],
  ["create", "shop/src/cart.py", "refused", "src/cart.py"],
  ["create", "home/ann/work/shop/lib/new.py", "refused", "lib/new.py"],
  ["create", "docs/v2 说明.md", "refused", "docs/v2说明.md"],
  ["create", "文档 2/b.md", "refused", "文档2/b.md"],
  ["create", "src/db.ts", "unchanged"],
  ["create", "odd\\name ", "unchanged"],
  ["create", "shop/__init__.py", "unchanged"],
  ["create", "shop/models/user.py", "unchanged"],
  ["create", "docs/新 文件.md", "unchanged"],
  ["create", "notes/my file.md", "unchanged"],
  ["create", "/tmp/backup/src/cart.py", "unchanged"],
  ["create", "~/shop-admin/README.md", "unchanged"],
  ["create", "~/other/new/src/cart.py", "unchanged"],
  ["create", "/data/out.txt", "unchanged"],
]

for (const system of [path.posix, path.win32]) {
  const top = system === path.posix ? "/" : "C:\\"
  const root = system.join(top, "home/ann/work/shop")
  const files = [...INSIDE.map((file) => system.join(root, file)), ...OUTSIDE.map((file) => system.join(top, file))]
  const under = (directory: string) =>
    files
      .map((file) => system.relative(directory, file))
      .filter((rest) => !rest.startsWith("..") && !system.isAbsolute(rest))
  const project: Project = {
    path: system,
    root,
    directory: root,
    kindOf: (file) => (under(file).includes("") ? "file" : under(file).length ? "directory" : undefined),
    list: (directory) => [...new Set(under(directory).map((rest) => rest.split(system.sep)[0]))],
    filesNamed: async (name) =>
      files.filter((file) => file.startsWith(root) && system.basename(file).toLowerCase() === name.toLowerCase()),
    mayRead: (file) => !file.endsWith(".secret"),
  }
  const check = async (spelled: string, purpose: Purpose, changes: Partial<Project> = {}) => {
    const given = spelled.replace("~", system.dirname(root))
    const target = system.resolve(changes.directory ?? root, given)
    if (purpose !== "create") return checkPath(given, target, purpose, { ...project, ...changes })
    const stray = findStrayPath(given, target, project)
    return stray ? { outcome: "refused", message: stray.evidence } : { outcome: "unchanged" as const }
  }

  describe(system === path.posix ? "POSIX" : "Windows", () => {
    for (const [purpose, given, outcome, ...names] of ROWS) {
      test(`${purpose} ${JSON.stringify(given)} is ${outcome}`, async () => {
        const verdict = await check(given, purpose)
        const meant = names.map((name) => system.join(root, name))
        expect(verdict).toMatchObject(outcome === "repaired" ? { outcome, path: meant[0] } : { outcome })
        if (verdict.outcome === "refused") for (const file of meant) expect(verdict.message).toContain(file)
      })
    }

    if (system === path.win32)
      test("a drive may be spelled as in Git Bash, WSL or Cygwin", async () => {
        for (const drive of ["/c", "/mnt/c", "/cygdrive/c", "/C:"]) {
          for (const purpose of ["read", "edit"] as const) {
            expect(await check(`${drive}/home/ann/work/other/package.json`, purpose)).toEqual({ outcome: "unchanged" })
            expect(await check(`${drive}/home/ann/work/other/lib/x.ts`, purpose)).toEqual({ outcome: "unchanged" })
            expect(await check(`${drive}/home/ann/work/shop/package.json`, purpose)).toMatchObject({
              path: system.join(root, "package.json"),
            })
          }
        }
      })

    test("an edit that fits both the working directory and the root is not repaired", async () => {
      const directory = system.join(root, "src")
      const kindOf = (file: string) => (file === system.join(directory, "README.md") ? "file" : project.kindOf(file))
      expect(await check("/workspace/README.md", "edit", { directory, kindOf })).toMatchObject({ outcome: "refused" })
    })

    test("a denied file gets the answer that a missing one gets", async () => {
      for (const purpose of ["read", "edit", "create"] as const) {
        for (const folder of ["/conf/", "~/shopx/conf/", "shop/conf/", "src/", "/app/x/"]) {
          const [present, absent] = await Promise.all(
            ["keys", "none"].map((name) => check(`${folder}${name}.secret`, purpose)),
          )
          expect(JSON.stringify(present).replaceAll("keys", "none")).toBe(JSON.stringify(absent))
        }
      }
    })

    test("from a folder of the project, a path may start at either", async () => {
      const directory = system.join(root, "src")
      for (const given of ["src/a/index.ts", "/a/index.ts", "/src/a/index.ts"]) {
        expect(await check(given, "read", { directory })).toMatchObject({
          path: system.join(directory, "a/index.ts"),
        })
      }
    })

    test("the last rule that fits decides, for the name and for what it links to", () => {
      const rules: PermissionRule[] = [
        { action: "*", resource: "*", effect: "allow" },
        { action: "external_directory", resource: "*", effect: "ask" },
        { action: "external_directory", resource: system.join(top, "tmp/*"), effect: "allow" },
        { action: "read", resource: "conf/*", effect: "deny" },
        { action: "read", resource: "conf/(open)?.md", effect: "allow" },
        { action: "read", resource: "*.env", effect: "ask" },
      ]
      const links: Record<string, string> = {
        "to-conf": system.join(root, "conf/a"),
        "to-etc": system.join(top, "etc/a"),
      }
      const permissions = new Permissions(rules, {
        path: system,
        root,
        resourceOf: (file) => system.relative(root, file),
        realPath: (file) => links[system.basename(file)] ?? file,
      })
      const names = ["a", "conf/a", "conf/(open)1.md", "x/.env", "to-conf", "to-etc", "/etc/a", "/tmp/a", "CONF/a"]
      const readable = names.filter((name) => permissions.mayRead(system.resolve(root, name)))
      expect(readable).toEqual(["a", "conf/(open)1.md", "/tmp/a", ...(system === path.posix ? ["CONF/a"] : [])])
      expect(names.filter((name) => permissions.isDeniedBehindLink(system.resolve(root, name)))).toEqual(["to-conf"])
    })
  })
}
