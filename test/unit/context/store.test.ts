import { afterAll, expect, test } from "bun:test"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { lowered, raised } from "../../../plugin/features/context/lowered-point"
import { readStore, resetLowered, saveWindow, updateLowered } from "../../../plugin/features/context/store"

const root = fs.mkdtempSync(path.join(os.tmpdir(), "toolmend store "))
afterAll(() => fs.rmSync(root, { recursive: true }))

function fileWith(text?: string) {
  const file = path.join(fs.mkdtempSync(path.join(root, "case")), "store.json")
  if (text !== undefined) fs.writeFileSync(file, text)
  return file
}
const point = (model: string, compactAt = 60_000, server = "http://a/v1") => ({
  server,
  model,
  name: `p/${model}`,
  compactAt,
  time: "t",
})
const saveLowered = (now, file) => updateLowered(now, (before) => lowered(before, now), file)

test("a point belongs to a server and a model, is not raised by more empty calls, and can be reset", () => {
  const file = fileWith()
  for (const each of [
    point("m"),
    point("m", 50_000),
    point("m", 55_000),
    point("m", 70_000, "http://b/v1"),
    point("n"),
  ])
    saveLowered(each, file)
  saveWindow("p/m", 262_144, file)
  expect(resetLowered("p/m", file)).toEqual([{ ...point("m", 50_000), relapses: 2 }, point("m", 70_000, "http://b/v1")])
  expect(JSON.parse(fs.readFileSync(file, "utf8"))).toEqual({
    version: 1,
    lowered: [point("n")],
    windows: { "p/m": 262_144 },
  })
  expect(resetLowered(undefined, file)).toEqual([point("n")])
  expect(fs.readdirSync(path.dirname(file))).toEqual(["store.json"])
})

test.each([
  [0, [61_500, 92_250, 138_375, undefined]],
  [1, [41_000, 41_000, 61_500, 61_500]],
])("a point with %d relapses rises with each session that passes it", (relapses, expected) => {
  const file = fileWith(
    JSON.stringify({ version: 1, lowered: [{ ...point("m", 41_000), ...(relapses && { relapses }) }] }),
  )
  const pass = () => updateLowered(point("m"), (before) => before && raised(before, 158_000), file)
  expect(expected.map(() => pass()?.compactAt)).toEqual(expected)
  expect(JSON.parse(fs.readFileSync(file, "utf8")).version).toBe(1)
})

test("resetting nothing writes nothing", () => {
  const file = fileWith()
  expect([resetLowered(undefined, file), fs.existsSync(file)]).toEqual([[], false])
})

test("a BOM and an entry that makes no sense are passed over", () => {
  const file = fileWith("\uFEFF" + JSON.stringify({ version: 1, lowered: [point("m"), point("n", -1), null] }))
  expect(readStore(file).lowered).toEqual([point("m")])
})

test("a damaged file is named, and kept when a new one replaces it", () => {
  const file = fileWith('{"version":1,"low')
  expect(() => readStore(file)).toThrow(`${file} is damaged`)
  saveLowered(point("m"), file)
  expect([readStore(file).lowered, fs.readFileSync(`${file}.damaged`, "utf8")]).toEqual([
    [point("m")],
    '{"version":1,"low',
  ])
})

test("a newer release's file is never overwritten", () => {
  const file = fileWith('{"version":2}')
  expect(() => saveLowered(point("m"), file)).toThrow("newer toolmend")
  expect(fs.readFileSync(file, "utf8")).toBe('{"version":2}')
})

test("a lock left by a process that died is taken over", () => {
  const file = fileWith()
  fs.writeFileSync(`${file}.lock`, "")
  saveLowered(point("m"), file)
  expect(fs.readdirSync(path.dirname(file))).toEqual(["store.json"])
})

test("processes that write at once lose nothing", async () => {
  const file = fileWith()
  const script = `const [store, file, name] = process.argv.slice(1)
    const { saveWindow } = await import(store)
    for (let each = 0; each < 15; each++) saveWindow(name + each, 1000, file)`
  const store = path.resolve(import.meta.dirname, "../../../plugin/features/context/store.ts")
  await Promise.all(
    ["a", "b", "c"].map((name) => Bun.spawn([process.execPath, "-e", script, store, file, name]).exited),
  )
  expect(Object.keys(readStore(file).windows)).toHaveLength(45)
})
