import { expect, test } from "bun:test"
import fs from "node:fs"
import { runPatch } from "../../../scripts/patch/command"
import { repository } from "../../support/builds"
import { temporaryCheckouts } from "../../support/checkouts"
import { seriesV2 } from "../../support/real-checkout"
import { standIn, standInV2 } from "../../support/stand-in"

const checkoutOf = temporaryCheckouts()

test("a 2.x checkout gets its own series, which reverts without a trace", () => {
  const tree = checkoutOf(standInV2)
  expect(tree.patch("check")).toMatch(/^OpenCode 2\.2\.0 in .*packages\/core\n +0001\S+ +applies/)
  tree.patch("apply")
  expect(tree.read("packages/core/src/plugin/internal.ts")).toMatch(/post: prepare\(with\w+\(with.*\(late\)/)
  expect(tree.read("packages/core/src/toolmend/hosts/v2/mount.ts")).toContain("mountBuiltIn")
  expect(tree.patch("apply")).toEndWith("Nothing to do.")
  expect(runPatch(["status", tree.at("packages/core")], repository)).toBe(tree.patch("status"))
  tree.patch("revert")
  expect(tree.snapshot()).toEqual(standInV2)
})

test("each patch applies alone", () => {
  for (const { name } of seriesV2.filter(({ isUpstream }) => !isUpstream)) {
    expect(checkoutOf(standInV2).patch("apply", "--only", name)).toMatch(new RegExp(`${name} +applied`))
  }
})

test("every verb says that the field order is fixed upstream, and none writes it", () => {
  const tree = checkoutOf(standInV2)
  const out = checkoutOf({}).at("out")
  expect(tree.patch("status")).toMatch(/0002-write-path-first +fixed upstream/)
  expect(tree.patch("status")).not.toContain("Run apply")
  for (const verb of ["check", "apply"]) expect(tree.patch(verb, "--only", "2")).toContain("fixed upstream")
  expect(tree.patch("revert", "--only", "2")).toEndWith("Nothing to revert.")
  expect(tree.patch("export", "--only", "2", "--out", out)).toContain("fixed upstream")
  expect(tree.snapshot()).toEqual(standInV2)
  expect(fs.existsSync(out)).toBe(false)
})

test("the packages/core of 1.x is not taken for 2.x, nor a packages/opencode in 2.x for 1.x", () => {
  const core = { "packages/core/package.json": '{ "name": "@opencode-ai/core" }', "packages/core/src/a.ts": "" }
  expect(checkoutOf({ ...standIn, ...core }).patch("status")).toStartWith("OpenCode 1.")
  expect(checkoutOf({ ...standIn, ...standInV2 }).patch("status")).toStartWith("OpenCode 2.")
})
