import { describe, expect, test } from "bun:test"
import path from "node:path"
import { checkPath } from "../../../plugin/features/files/check-path"
import type { PathUse, Project } from "../../../plugin/features/files/paths/project"
import { Permissions, type Rule } from "../../../plugin/features/files/permissions"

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

type Row = [purpose: PathUse["purpose"], given: string, outcome: "unchanged" | "mended" | "refused", ...names: string[]]

// `~` stands for the directory that holds the project, which is called shop.
const ROWS: Row[] = [
  ["open", "/home/user/project/src/store/db.ts", "mended", "src/store/db.ts"],
  ["open", "/workspace/package.json", "mended", "package.json"],
  ["open", "/path/to/src/a/index.ts", "mended", "src/a/index.ts"],
  ["open", "/src/cart.py", "mended", "src/cart.py"],
  ["open", "/bin/run", "mended", "bin/run"],
  ["open", "/README.md", "mended", "README.md"],
  ["open", "~/shpo/src/cart.py", "mended", "src/cart.py"],
  ["open", "/home/anne/work/shop/src/cart.py", "mended", "src/cart.py"],
  ["open", "/home/ann/shop/src/cart.py", "mended", "src/cart.py"],
  ["open", "~/src/cart.py", "mended", "src/cart.py"],
  ["open", "../README.md", "unchanged"],
  ["open", "~/shop/shop/src/cart.py", "mended", "src/cart.py"],
  ["open", "home/ann/work/shop/src/b/index.ts", "mended", "src/b/index.ts"],
  ["open", "src\\db.ts", "mended", "src/store/db.ts"],
  ["open", "D:\\code\\shop\\src\\cart.py", "mended", "src/cart.py"],
  ["open", ' "src/cart.py"\n', "mended", "src/cart.py"],
  ["open", "docs/v2 说明.md", "mended", "docs/v2说明.md"],
  ["open", "/app/docs/v2 说明.md", "mended", "docs/v2说明.md"],
  ["open", "docs/café.md", "mended", "docs/café.md".normalize("NFD")],
  ["open", "lib/a/index.ts", "mended", "src/a/index.ts"],
  ["open", "/nowhere/lib/db.ts", "mended", "src/store/db.ts"],
  ["open", "index.ts", "refused", "src/a/index.ts", "src/b/index.ts"],
  ["open", "src/c/index.ts", "refused", "src/a/index.ts", "src/b/index.ts"],
  ["open", "~/shopx/src/none.py", "refused", ""],
  ["open", "src/none.py", "unchanged"],
  ["open", "keys.secret", "unchanged"],
  ["open", "/etc/nginx/nginx.conf", "unchanged"],
  ["open", "/tmp/README.md", "unchanged"],
  ["open", "~/other/src/cart.py", "unchanged"],
  ["open", "/home/ann/.config/shop/package.json", "unchanged"],
  ["open", "/nowhere/none.txt", "unchanged"],
  ["search", "/src", "mended", "src"],
  ["search", "/home/user/project/src/store", "mended", "src/store"],
  ["search", "~/shopx", "mended", ""],
  ["search", "/workspace", "mended", ""],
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
  const check = (spelled: string, use: PathUse, changes: Partial<Project> = {}) => {
    const given = spelled.replace("~", system.dirname(root))
    return checkPath(given, system.resolve(changes.directory ?? root, given), use, { ...project, ...changes })
  }

  describe(system === path.posix ? "POSIX" : "Windows", () => {
    for (const [purpose, given, outcome, ...names] of ROWS) {
      test(`${purpose} ${JSON.stringify(given)} is ${outcome}`, async () => {
        const verdict = await check(given, { purpose })
        const meant = names.map((name) => system.join(root, name))
        expect(verdict).toMatchObject(outcome === "mended" ? { outcome, path: meant[0] } : { outcome })
        if (verdict.outcome === "refused") for (const file of meant) expect(verdict.message).toContain(file)
      })
    }

    test("an edit goes only to a file that confirms it", async () => {
      for (const given of ["db.ts", "/src/store/db.ts"]) {
        const verdict = await check(given, { purpose: "open", confirms: () => false })
        expect(verdict).toMatchObject({
          outcome: "refused",
          message: expect.stringContaining(system.join("store", "db.ts")),
        })
      }
    })

    test("an edit does not cross from one folder to another beside it", async () => {
      const use = { purpose: "open", confirms: () => true } as const
      expect(await check("src/a/db.ts", use)).toMatchObject({ outcome: "refused" })
      expect(await check("src/db.ts", use)).toMatchObject({ outcome: "mended" })
    })

    test("a denied file gets the answer that a missing one gets", async () => {
      for (const purpose of ["open", "create"] as const) {
        for (const folder of ["/conf/", "~/shopx/conf/", "shop/conf/", "src/", "/app/x/"]) {
          const [present, absent] = await Promise.all(
            ["keys", "none"].map((name) => check(`${folder}${name}.secret`, { purpose })),
          )
          expect(JSON.stringify(present).replaceAll("keys", "none")).toBe(JSON.stringify(absent))
        }
      }
    })

    test("from a folder of the project, a path may start at either", async () => {
      const directory = system.join(root, "src")
      for (const given of ["src/a/index.ts", "/a/index.ts", "/src/a/index.ts"]) {
        expect(await check(given, { purpose: "open" }, { directory })).toMatchObject({
          path: system.join(directory, "a/index.ts"),
        })
      }
    })

    test("the last rule that fits decides, for the name and for what it links to", () => {
      const rules: Rule[] = [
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
