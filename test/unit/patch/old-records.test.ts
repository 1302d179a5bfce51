/**
 * The records in records/ were written by `toolmend patch apply` of the commits that they are named after: the first
 * with format 1, and the last before the plugin's files moved. Each was applied to the stand-in tree of its day, so it
 * holds none of OpenCode's code. To keep them small, toolmend's own files were first cut down to their imports.
 */
import { describe, expect, test } from "bun:test"
import fs from "node:fs"
import path from "node:path"
import { PACKAGES } from "../../../scripts/patch/packages"
import type { PatchRecord } from "../../../scripts/patch/record"
import { temporaryCheckouts } from "../../support/checkouts"
import { standIn, standInV2 } from "../../support/stand-in"

const checkoutOf = temporaryCheckouts()

describe.each([
  ["410db09-v1", PACKAGES[1], standIn],
  ["749192f-v1", PACKAGES[1], standIn],
  ["749192f-v2", PACKAGES[2], standInV2],
])("a checkout with the record of %s", (name, home, files) => {
  const text = fs.readFileSync(path.join(import.meta.dir, "records", `${name}.json`), "utf8")
  const record: PatchRecord = JSON.parse(text)
  const side = (key: "before" | "after") =>
    Object.fromEntries(record.changes.flatMap((change) => (change[key] === null ? [] : [[change.file, change[key]]])))
  const patched = (stored: string) =>
    checkoutOf({ ...files, ...side("after"), [`${home}.toolmend-record.json`]: stored })

  test("is reverted byte for byte", () => {
    const [tree, original] = [patched(text), checkoutOf({ ...files, ...side("before") })]
    expect(tree.snapshot()).not.toEqual(original.snapshot())
    tree.patch("revert")
    expect(tree.snapshot()).toEqual(original.snapshot())
    expect(tree.entries()).toEqual(original.entries())
  })

  test("is upgraded to what a fresh apply gives, with no old file left", () => {
    // The stand-in tree gains a shape with each new hunk, so today's series needs today's originals.
    const changes = record.changes.map((change) => ({ ...change, before: files[change.file] ?? change.before }))
    const [tree, fresh] = [patched(JSON.stringify({ ...record, changes })), checkoutOf(files)]
    expect(tree.entries()).toContain(`${home}src/toolmend/calls/mend-call.ts`)
    expect(tree.patch("status")).toMatch(/0004-mend-tool-calls +outdated/)
    expect(tree.patch("apply")).toMatch(/0004-mend-tool-calls +upgraded/)
    fresh.patch("apply")
    expect(tree.snapshot()).toEqual(fresh.snapshot())
    expect(tree.entries()).toEqual(fresh.entries())
  })
})
