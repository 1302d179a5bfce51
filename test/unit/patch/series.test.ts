import { expect, test } from "bun:test"
import fs from "node:fs"
import path from "node:path"
import { filesOf } from "../../../scripts/patch/series"
import { repository } from "../../support/builds"
import { series } from "../../support/real-checkout"

const carried = series.flatMap(({ newFiles }) => [...newFiles]).filter(([file]) => file.includes("/src/toolmend/"))

test("carried files import only what packages/opencode has", () => {
  const available = ["diff", "jsonc-parser", "xdg-basedir", "@opencode-ai/plugin"]
  const foreign = carried.filter(([, { imports }]) => imports.packages.some((name) => !available.includes(name)))
  expect(carried.length).toBeGreaterThan(10)
  expect(foreign.map(([file]) => file)).toEqual([])
})

test("carried files use no Bun-only API, and nothing of the 2.x host", () => {
  const misfits = carried.filter(([file, { text }]) => /\bBun\.\w/.test(text) || file.includes("/hosts/v2/"))
  expect(misfits.map(([file]) => file)).toEqual([])
})

test("everything in patches/ belongs to the series", () => {
  const directory = path.join(repository, "patches")
  const present = fs.readdirSync(directory, { recursive: true, encoding: "utf8" }).filter((name) => path.extname(name))
  const added = series.flatMap(({ newFiles }) => [...newFiles.keys()]).filter((file) => !file.includes("/toolmend/"))
  const used = [
    ...series.map(({ name }) => `${name}.patch`),
    ...added.map((file) => file.replace(/^.*?\/.*?\//, "files/")),
  ]
  expect(new Set(present)).toEqual(new Set(used))
})

test.each(series.map((patch) => [patch.name, patch] as const))("%s is ready to send upstream", (_, patch) => {
  expect(patch.subject).toMatch(/^(fix|feat)\(\w+\): /)
  expect(patch.body).toMatch(/To reproduce[^]*This patch can go[^]*Forwarded: /)
  expect(filesOf(patch).some((file) => file.endsWith(".test.ts"))).toBe(true)
})

test("the first three patches share no file, so each mail applies alone", () => {
  const files = series.slice(0, 3).flatMap(filesOf)
  expect(files).toEqual([...new Set(files)])
})
